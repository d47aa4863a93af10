"""`./dev fuzz [SECONDS] [TARGET...]` runs each target for that much CPU time, and goes on after a finding."""

import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import seeds

MOST_FINDINGS = 8
# An allocation past this fails, so one that the code does not expect to fail is a finding.
ENVIRONMENT = {
    "ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=64:quarantine_size_mb=16",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "G_SLICE": "always-malloc",
}
OPTIONS = [
    "-max_len=16384",
    "-timeout=600",
    "-rss_limit_mb=1024",
    "-entropic_scale_per_exec_time=1",
    "-print_final_stats=1",
]


def spent_by_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def spent_by(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def run_once(program, target, folder, seconds, log):
    """Whether it ran for all that time."""
    command = [program, *OPTIONS, "-dict=words", "-artifact_prefix=found/", "corpus"]
    environment = {**os.environ, **ENVIRONMENT, "LATEEN_FUZZ_TARGET": target}
    with subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stderr=log) as run:
        while run.poll() is None:
            if spent_by(run) >= seconds:
                run.send_signal(signal.SIGINT)
                return True
            time.sleep(0.5)
    return False


def prepare(target, folder):
    shutil.rmtree(folder / "found", ignore_errors=True)
    (folder / "found").mkdir(parents=True)
    for path in seeds.write_seeds(target, folder / "corpus"):
        if path.parent != folder / "corpus":
            shutil.copy(path, folder / "corpus")
    (folder / "words").write_text(seeds.dictionary(target))


def fuzz(build, target, seconds):
    """Whether it found nothing."""
    folder = build / "work" / target
    prepare(target, folder)
    start, findings = spent_by_children(), 0
    with open(folder / "log", "w") as log:
        while findings < MOST_FINDINGS and (left := seconds - (spent_by_children() - start)) > 0:
            if run_once(build / "tests/fuzz/fuzzer", target, folder, left, log):
                break
            findings += 1
    said = (folder / "log").read_text(errors="replace")
    runs = sum(map(int, re.findall(r"^stat::number_of_executed_units: (\d+)", said, re.MULTILINE)))
    edges = max(map(int, re.findall(r" cov: (\d+)", said)), default=0)
    verdict = f"{findings} findings: see {folder}/found and log" if findings else "nothing found"
    print(f"{target:8} {spent_by_children() - start:5.0f} s {runs:10,} inputs {edges:6,} edges  {verdict}")
    return not findings


def main(build, *words):
    seconds, targets = (int(words[0]), words[1:]) if words and words[0].isdigit() else (300, words)
    if unknown := [target for target in targets if target not in seeds.TARGETS]:
        sys.exit(f"there is no target '{unknown[0]}'; there are {', '.join(seeds.TARGETS)}")
    sys.stdout.reconfigure(line_buffering=True)
    sys.exit(0 if all([fuzz(Path(build), target, seconds) for target in targets or seeds.TARGETS]) else 1)


if __name__ == "__main__":
    main(*sys.argv[1:])

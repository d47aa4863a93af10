"""Jobs and workers on a real, private Slurm. test_pieces.py has the details of cutting and joining."""

import os
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import seismic
from footage import X264, all_but_coding, counting, counts, noise, read_clip, samples, tone, write_clip
from slurm import private_cluster
from support import ROOT, node, wait_for, write_flow, write_shader

pytestmark = pytest.mark.root

LOOK = "-e 'gaussian-blur sigma=1 ! grain' --set out.codec=ffv1"
KIRCHHOFF = f"{shlex.quote(str(ROOT))}/data/examples/kirchhoff.flow --set in.block=32"


@pytest.fixture
def cluster(lateen):
    with private_cluster() as private:
        yield private


@pytest.fixture
def login(cluster):
    return cluster.lateen()


def submit(login, arguments, **options):
    return login.call(f"submit --slurm {arguments}", **options).stdout.decode().strip()


def listed(login, job):
    (row,) = (row for row in login.call("jobs").stdout.decode().splitlines() if job in row.split())
    return row


def make_inputs(lateen):
    write_clip("in.mp4", counting(40), f"{tone(0.4)} {X264}")
    seismic.write_diffractor("in.sgy")
    lateen.run(f"{LOOK} -i in.mp4 -o local.mkv")
    lateen.run(f"{KIRCHHOFF} -i in.sgy -o local.npy")


def assert_equal_to_local(video, image):
    assert samples(video) == samples("local.mkv")
    assert all_but_coding(video) == all_but_coding("local.mkv")
    assert Path(image).read_bytes() == Path("local.npy").read_bytes()
    assert np.load(image)[seismic.PEAK_SAMPLE, seismic.PEAK_COLUMN] == pytest.approx(seismic.PEAK, abs=1e-3)


def test_a_video_and_a_migration_equal_their_local_runs(lateen, cluster, login):
    make_inputs(lateen)
    video = submit(login, f"{LOOK} -i in.mp4 -o out.mkv --chunks 4")
    submit(login, f"{KIRCHHOFF} -i in.sgy -o out.npy --chunks 3 --wait")
    login.call(f"fetch {video}")
    assert_equal_to_local("out.mkv", "out.npy")
    assert "done" in listed(login, video)
    assert set(cluster.call("squeue -h -t all -n lateen -o %N").split()) == {"n1", "n2"}
    assert sorted(os.listdir()) == ["in.mp4", "in.sgy", "local.mkv", "local.npy", "out.mkv", "out.npy"]


def test_needs_and_options_reach_slurm_and_names_stay_text(cluster, login):
    folder = Path("it's %j $(touch x) `touch y`\n#SBATCH --hold é")
    out = node("out", "file-sink", "card", path="o.y4m")
    needs = {"gpu": True, "memory": "2G", "tags": ["lab", "big"]}
    write_flow(folder / "f.flow", node("card", "test-card"), out, size=[32, 16], needs=needs)
    options = "--frames 0:4 --chunks 2 --wait --sbatch=--time=7 '--sbatch=--comment=$(touch z)'"
    done = login.call(f"submit --slurm {shlex.quote(f'{folder}/f.flow')} {options}")
    assert "n2 was given a GPU, but drew on its CPU" in done.stderr
    told = cluster.call("squeue -h -t all -n lateen -o '%N %b %m %f %l %k'")
    assert re.sub("gres[:/]", "", told).splitlines() == ["n2 gpu:1 2G big&lab 7:00 $(touch z)"] * 2
    assert sorted(Path().rglob("*")) == [folder, folder / "f.flow", folder / "o.y4m"]


def test_what_slurm_refuses_is_told_and_leaves_nothing(cluster, login):
    card = node("card", "test-card", keys={"needs": {"tags": ["moon"]}})
    write_flow("f.flow", card, node("out", "file-sink", "card", path="o.png"))
    login.refuse("submit --slurm f.flow", "sbatch failed", "feature")
    login.refuse("submit --slurm -e test-card -o o.png --sbatch=--partition=moon", "partition")
    assert cluster.tasks() == []


def test_cancel_and_a_repeated_submit_that_does_only_the_rest(cluster, login):
    write_clip("in.mp4", counting(12))
    call = "-i in.mp4 -o out.mp4 --chunks 3"
    cluster.stall()
    job = submit(login, call)
    cluster.wait_until_stalled(job)
    ((missing, _), _) = sorted(cluster.tasks("%K %j"), key=lambda row: row[1])
    assert "running" in listed(login, job)
    assert submit(login, call) == job
    login.refuse(f"submit --slurm -e invert {call}", job, "still at work")

    login.call(f"cancel {job}")
    assert "canceled" in listed(login, job)
    wait_for(lambda: cluster.tasks() == [], "the tasks to end")
    assert not Path("out.mp4").exists()

    cluster.stall(False)
    again = submit(login, f"{call} --wait").removeprefix("slurm-")
    assert cluster.call(f"squeue -h -t all -r -j {again} -o %K") == missing
    assert counts(read_clip("out.mp4")) == list(range(12))


def test_a_sister_cluster_does_not_judge_the_job(cluster, login):
    call = "-e test-card --size 8x8 --frames 0:2 --chunks 1 -o out.y4m"
    job = submit(login, f"{call} --sbatch=--hold")
    with private_cluster("sister") as sister:
        # Its own first jobs have the same numbers.
        assert [sister.call("sbatch --parsable --hold --wrap true") for _ in range(2)] == ["1", "2"]
        there = sister.lateen()
        assert job == "slurm-1" and "unknown" in listed(there, job)
        for command in (f"fetch {job}", f"cancel {job}", f"submit --slurm {call}"):
            there.refuse(command, job, "on the cluster 'lateen'")
        assert len(sister.tasks()) == 2 and "waiting" in listed(login, job)
        cluster.call("scontrol release 1,2")
        wait_for(lambda: cluster.tasks() == [], "the job to end")
        there.call(f"fetch {job}")
    assert "done" in listed(login, job) and os.listdir() == ["out.y4m"]


def test_a_task_that_fails_fails_the_job_with_its_words(cluster, login):
    write_shader("bad.fs", "gl_FragColor = vec4(missing);", images=())
    done = login.call("submit --slurm bad.fs --frames 0:2 -o out.y4m --wait", status=1)
    assert "bad.fs:3" in done.stderr and "missing" in done.stderr
    assert "failed" in listed(login, done.stdout.decode().strip())
    assert cluster.tasks() == [] and not Path("out.y4m").exists()


def test_a_worker_through_srun(lateen, cluster, login):
    np.save("in.npy", np.frombuffer(noise(9, 200, 150, 4, 2).tobytes(), "<u2").reshape(9, 200, 150, 4))
    call = "-e flip -i in.npy --set in.stream=true"
    lateen.run(f"{call} -o local.npy")
    login.run(f"{call} -o remote.npy --server slurm://second")
    assert Path("remote.npy").read_bytes() == Path("local.npy").read_bytes()
    assert set(cluster.call("squeue -h -t all -o %N").split()) == {"n2"}
    wait_for(lambda: cluster.tasks() == [], "the node to be given back")
    login.refuse(f"run {call} -o none.npy --server slurm://moon", "slurm://moon", "partition")


def test_a_worker_through_srun_has_what_the_flow_needs(cluster, login):
    out = node("out", "file-sink", "card", path="o.png")
    write_flow("f.flow", node("card", "test-card"), out, needs={"gpu": True, "memory": "2G", "tags": ["lab"]})
    login.run("f.flow --size 32x32 --server slurm://")
    assert re.sub("gres[:/]", "", cluster.call("squeue -h -t all -o '%N %b %m %f'")) == "n2 gpu:1 2G lab"


@pytest.mark.slow
def test_on_gluster_with_a_node_killed(lateen):
    make_inputs(lateen)
    os.mkdir("shared")
    with private_cluster() as cluster:
        login = cluster.lateen()
        cluster.mount_gluster(Path("shared").absolute())
        cluster.call("cp in.mp4 in.sgy shared")
        cluster.stall()
        jobs = []
        for flow, source, sink in ((LOOK, "in.mp4", "out.mkv"), (KIRCHHOFF, "in.sgy", "out.npy")):
            jobs.append(submit(login, f"{flow} -i shared/{source} -o shared/{sink} --chunks 4"))
            cluster.wait_until_stalled(jobs[-1])
        lost = [task for task, host in (row for row in cluster.tasks("%i %N") if len(row) == 2) if host == "n1"]
        assert len(lost) == 2
        cluster.kill_node("n1")
        for task in lost:
            wait_for(lambda: [task, "PENDING"] in cluster.tasks(), "Slurm to requeue the task")
            # Slurm would hold it for two minutes.
            cluster.call(f"scontrol update job={task} StartTime=now")
        for job in jobs:
            login.call(f"fetch {job}")
        assert cluster.call("ls -A shared").split() == ["in.mp4", "in.sgy", "out.mkv", "out.npy"]
        cluster.call("cp shared/out.* .")
    assert os.listdir("shared") == []
    assert_equal_to_local("out.mkv", "out.npy")

"""The server archive, unpacked somewhere else."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from footage import counting, counts, read_clip, video, write_clip
from support import ROOT, Lateen


@pytest.mark.slow
def test_it_serves_h264_with_its_own_libraries_and_no_environment(lateen, tmp_path):
    command = [sys.executable, ROOT / "data/server/archive.py", Lateen.program, tmp_path / "packed"]
    archive = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
    top = tmp_path / "rented machine"
    top.mkdir()
    subprocess.run(["tar", "-xf", archive, "-C", top, "--strip-components=1"], check=True)
    shutil.rmtree(tmp_path / "packed")
    Path("link").symlink_to(top / "lateen")
    write_clip("in.mp4", counting(9))

    serve = ["./link", "serve", "--listen", "127.0.0.1:0"]
    bare = {"HOME": str(tmp_path / "home")}
    with subprocess.Popen(serve, env=bare, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            lateen.call(f"submit -e invert -i in.mp4 -o out.mp4 --server {url} --wait")
            loaded = set(re.findall(r" (/.*)", Path(f"/proc/{server.pid}/maps").read_text()))
        finally:
            server.kill()
    assert video("out.mp4")["codec_name"] == "h264"
    assert counts(255 - read_clip("out.mp4")) == list(range(9))
    for name in ("libx264", "libavcodec", "libglib-2", "libgiognutls", "libgnutls"):
        assert all(path.startswith(str(top)) for path in loaded if name in path), name
    assert any("libgiognutls" in path for path in loaded)

    # Only glibc may be taken from the host with no spare to fall back on.
    listing = subprocess.run(["ldd", top / "bin/lateen"], capture_output=True, text=True, check=True).stdout
    hosted = {name for name, path in re.findall(r"(\S+) => (.*) \(", listing) if not path.startswith(str(top))}
    assert {name.split(".")[0] for name in hosted if not (top / "lib/spare" / name).exists()} <= {
        *("libc", "libm", "libmvec", "libresolv", "libdl", "libpthread", "librt")
    }
    assert not list(top.rglob("libc.so*")) and not list(top.rglob("*_dri.so"))
    shutil.rmtree(top)

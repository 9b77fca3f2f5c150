"""Crashes, kills, full disks and read-only folders, each for real."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest

from tests.files import COMMAND, digests, photo, read_image, write_dng, write_image
from wbapp.errors import UserError
from wbapp.system.atomic import write_whole
from wbapp.workers.decoder import Decoder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and signals")
GIVEN = "--light", "1.2,1,0.8"


def until(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.01)
    raise TimeoutError


def decoders(process):
    found = []
    for child in process.children():
        with suppress(psutil.NoSuchProcess):
            if "wbapp.workers.serve" in child.cmdline():
                found.append(child)
    return found


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def many(tmp_path):
    first = write_image(tmp_path / "in/0.jpg", photo(size=(1200, 800)))
    for index in range(1, 24):
        shutil.copy(first, tmp_path / f"in/{index}.jpg")
    return first.parent


@pytest.mark.fresh_decoders
def test_a_segfault_costs_one_job():
    decoder = Decoder()
    with pytest.raises(UserError, match="crashed"):
        decoder.call(ctypes.string_at, 0)
    assert decoder.call(abs, -1) == 1
    decoder.close()


@pytest.mark.fresh_decoders
def test_a_decoder_that_dies_in_a_batch_fails_one_photo(wbapp, many):
    def crash_one():
        until(lambda: decoders(psutil.Process()))[0].send_signal(signal.SIGSEGV)

    threading.Thread(target=crash_one).start()
    found = wbapp("estimate", many, "--json", "--method", "grey-world").objects
    assert [each["error"] for each in found if "error" in each] == [
        "the decoder crashed on it, or ran out of memory"
    ]
    assert sum("light" in each for each in found) == 23


@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_killed_run_leaves_whole_files_and_no_process_and_is_resumed(wbapp, many, tmp_path, how):
    out = tmp_path / "out"
    arguments = "correct", many, "--out", out, "--format", "tiff", *GIVEN
    process = psutil.Popen(
        [*COMMAND, *arguments],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    until(lambda: list(out.glob("*.tif")))
    workers = decoders(process)
    process.send_signal(getattr(signal, how))
    assert b"Traceback" not in process.communicate()[1]
    assert until(lambda: all(map(gone, workers)))
    assert 0 < len(list(out.glob("*.tif"))) < 24
    assert all(read_image(path).shape == (800, 1200, 3) for path in out.iterdir())
    assert "up to date" in wbapp(*arguments).err
    assert len(list(out.glob("*.tif"))) == 24


def test_a_write_that_runs_out_of_room_leaves_nothing(many, tmp_path):
    command = [
        "prlimit",
        "--fsize=100000",
        *COMMAND,
        "correct",
        many / "0.jpg",
        "--out",
        tmp_path / "out",
    ]
    ran = subprocess.run([*command, *GIVEN], capture_output=True, text=True)
    assert ran.returncode == 1
    assert "could not write" in ran.stderr and len(ran.stderr.splitlines()) == 1
    assert not list((tmp_path / "out").iterdir())


def test_a_full_disk_is_named_and_leaves_nothing(many, tmp_path):
    (out := tmp_path / "out").mkdir()
    script = 'mount -t tmpfs -o size=64k none "$0" || exit 77; "$@" --out "$0"; ls -A "$0"'
    command = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        script,
        out,
        *COMMAND,
        "correct",
        many / "0.jpg",
        *GIVEN,
    ]
    ran = subprocess.run(command, capture_output=True, text=True)
    if ran.returncode == 77 or ran.stderr.startswith("unshare"):
        pytest.skip("a small disk cannot be mounted here")
    assert "no space left on device" in ran.stderr
    assert ran.stdout == ""


@pytest.mark.parametrize("command", [("correct", "--out", "."), ("sidecar", "--for", "darktable")])
def test_a_read_only_folder_is_named(tmp_path, command):
    write_dng(tmp_path / "a.dng")
    before = digests(tmp_path)
    tmp_path.chmod(0o555)
    as_anyone = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    ran = subprocess.run(
        [*as_anyone, *COMMAND, *command, "a.dng", *GIVEN],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    tmp_path.chmod(0o755)
    assert ran.returncode == 1
    assert "permission denied" in ran.stderr and len(ran.stderr.splitlines()) == 1
    assert digests(tmp_path) == before


def test_a_huge_header_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    content = bytearray(write_image(tmp_path / "a.jpg").read_bytes())
    size_at = content.index(b"\xff\xc0") + 5
    content[size_at : size_at + 4] = b"\xf0\x00\xf0\x00"
    (tmp_path / "a.jpg").write_bytes(content)
    capped = ["prlimit", "--data=1000000000", "--cpu=30", *COMMAND]
    ran = subprocess.run(
        [*capped, "estimate", tmp_path, "--method", "as-shot"], capture_output=True, text=True
    )
    assert "3775 megapixels, and the limit is 500" in ran.stderr


@pytest.mark.parametrize("has_links", [True, False])
def test_a_file_that_appears_meanwhile_is_not_replaced(tmp_path, monkeypatch, has_links):
    def refuse(*_, **__):
        raise PermissionError

    if not has_links:  # As on a memory card.
        monkeypatch.setattr(os, "link", refuse)
    write_whole(tmp_path / "a", b"first")
    with pytest.raises(FileExistsError):
        write_whole(tmp_path / "a", b"second")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"first"]

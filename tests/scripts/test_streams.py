"""The command with standard streams that fail, and with names that are no text."""

import os
import subprocess
import sys

import pytest

from criblab.reports import open_run
from criblab.sim import InputError

COMMAND = [sys.executable, "-m", "criblab.scripts"]
MATCH = ["match", "mine.py", "greedy", "--games", "20", "--seed", "1", "--out", "run"]
NOISY = "def discard(view): print('noise'); return view.hand[:2]\nplay = lambda view: view.legal[0]"
only_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's names or devices")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_run_needs_no_standard_streams(closed, plugin, here):
    plugin(NOISY)
    line = ["sh", "-c", f'"$@" {closed}', "sh", *COMMAND, *MATCH, "--workers", "2"]
    ran = subprocess.run(line, capture_output=True, text=True)
    assert (ran.returncode, "Traceback" in ran.stderr) == (0, False)
    assert ("mine.py" in ran.stdout) == (closed == "2>&-")
    assert not open_run("run").partial
    assert (here / "run/.lock").read_bytes() == b""


def without_a_reader(stream, *arguments):
    read, write = os.pipe()
    os.close(read)
    with open(write, "wb") as pipe:
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: pipe}
        return subprocess.run([*COMMAND, *arguments], text=True, **pipes)


def test_a_broken_pipe_ends_a_command_quietly():
    ran = without_a_reader("stdout", "rules")
    assert (ran.returncode, ran.stderr) == (1, "")


def test_an_error_that_nobody_reads_keeps_its_status():
    assert without_a_reader("stderr", "score", "5H").returncode == 2


@pytest.mark.slow
def test_a_broken_pipe_does_not_cost_the_report(plugin, here):
    plugin(NOISY)
    ran = without_a_reader("stdout", *MATCH, "--report")
    assert (ran.returncode, ran.stderr.splitlines()[-1][:5]) == (1, "Wrote")
    assert (here / "run/report.html").exists()


@only_linux
def test_a_full_disk_under_the_output_is_one_error():
    with open("/dev/full", "w") as full:
        ran = subprocess.run([*COMMAND, "rules"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, ran.stderr) == (1, "Error: No space left on device.\n")


@pytest.mark.slow
@only_linux
def test_names_with_bytes_that_are_no_letters(plugin, criblab):
    file, name, folder = map(os.fsdecode, (b"b\xff.py", b"Jos\xe9", b"run\xff"))
    plugin(NOISY, file)
    line = ["match", "greedy", file, "--name", name, "-n", 4, "--keep", "games", "--out", folder]
    assert criblab(*line, "--json").json["sides"] == ["Jos\ufffd", "b\ufffd.py"]
    assert criblab("resume", folder, "--games", 8).status == 0
    assert criblab("report", folder, "--format", "csv").status == 0
    with pytest.raises(InputError, match="Rename the folder"):
        open_run(folder).rows("games")
    os.rename(folder, "run")
    assert open_run("run").rows("games").collect().height == 8


@only_linux
@pytest.mark.slow
def test_such_a_name_among_the_dropped(plugin, criblab):
    broken = plugin("1 / 0", os.fsdecode(b"b\xff.py"))
    line = ["tournament", "greedy", "random", broken, "-n", 4, "--keep-going", "--workers", 1]
    assert criblab(*line, "--out", "run", "--report").status == 0
    assert open_run("run").tables["dropped"]["entrant"].to_list() == ["b\ufffd.py"]

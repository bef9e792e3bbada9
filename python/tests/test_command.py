"""The command that comes with the package, which runs inside a Python process."""

import os
import signal
import subprocess
import sys

import dungeondp


def test_it_names_itself_and_keeps_its_exit_statuses(program, command):
    for start in ([program], [sys.executable, "-m", "dungeondp"]):
        assert subprocess.check_output([*start, "--version"], text=True) == f"dungeondp {dungeondp.__version__}\n"
    assert command("solve", "--grid", "[[1], [1, 2]]", status=1)[0]["error"]
    assert command("solve", "--no-such-option", status=2) == []


def test_a_file_name_need_not_be_utf8(command, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.json")
    path.write_text("[[-6]]")
    assert command("solve", path)[0]["min_health"] == 7
    assert list(dungeondp.read(path)) == [{"id": 1, "grid": [[-6]]}]


def test_it_ends_quietly_on_ctrl_c_and_when_its_reader_leaves(program):
    endless = [program, "generate", "--count", str(10**12), "--seed", "1", "-q"]
    for stop, status in (
        (lambda child: child.send_signal(signal.SIGINT), 130),
        (lambda child: child.stdout.close(), 0),
    ):
        with subprocess.Popen(endless, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
            child.stdout.readline()
            stop(child)
            assert (child.wait(30), child.stderr.read()) == (status, b"")


def test_it_does_not_wait_for_numpy():
    subprocess.run([sys.executable, "-c", "import dungeondp, sys; assert 'numpy' not in sys.modules"], check=True)

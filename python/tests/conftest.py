import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def command():
    """Runs the command, and returns the records that it prints."""
    program = os.environ.get("DUNGEONDP") or shutil.which("dungeondp", path=ROOT / "target" / "release")
    assert program, "build the command with `cargo build --release`, or name it in DUNGEONDP"

    def run(*arguments, status=0):
        done = subprocess.run([program, *map(str, arguments), "-q"], capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run

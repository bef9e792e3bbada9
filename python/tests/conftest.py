import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def program():
    """The command that was installed with the package."""
    return Path(sys.executable).with_name("dungeondp")


@pytest.fixture(scope="session")
def command(program):
    """Runs the command, and returns the records that it prints."""

    def run(*arguments, status=0):
        done = subprocess.run([program, *map(str, arguments), "-q"], capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run

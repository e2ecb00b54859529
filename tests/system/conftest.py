"""Tests that need other programs. HPASIM names the binary."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def scenarios():
    return ROOT / "scenarios"


@pytest.fixture
def hpasim(tmp_path):
    def run(*arguments, code=0, env=None):
        binary = Path(os.environ.get("HPASIM", ROOT / "target/release/hpasim")).resolve()
        environment = os.environ | {"NO_PROXY": "127.0.0.1"} | (env or {})
        done = subprocess.run(
            [binary, *map(str, arguments)], cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run

"""`make demo`"""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.published
def test_the_demo_shows_a_real_crash_as_reproduced_and_fixed():
    done = subprocess.run([sys.executable, "-m", "demo"], cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "5.3.0" in done.stdout and "crash: reproduced, crash: fixed" in done.stdout

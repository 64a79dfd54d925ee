import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.needs import need

HERE = Path(__file__).parent


def test_printing_on_a_real_queue():
    need(
        shutil.which("cupsd") and Path("/usr/share/ppd/cups-pdf").is_dir() and os.geteuid() == 0,
        "Needs root, and: apt-get install cups cups-filters printer-driver-cups-pdf iproute2",
    )
    command = ["bash", HERE / "with_cups.sh", sys.executable, "-m", "pytest", "-q", HERE / "inside_cups.py"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240)
    assert "3 passed" in done.stdout, done.stdout + done.stderr

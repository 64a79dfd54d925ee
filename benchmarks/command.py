"""Runs `lcds` as a user would, with a clock on it."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

# The command reports its own peak: that of a child, as the system counts it, includes its parent's.
_REPORTING = """
import atexit, pathlib, sys
note = pathlib.Path(sys.argv.pop(1))
atexit.register(lambda: note.write_text(pathlib.Path("/proc/self/status").read_text()))
from app.cli.main import main
main()
"""


def measured(*arguments: object) -> tuple[float, float]:
    """Seconds from start to end, and peak memory in MB."""
    with TemporaryDirectory() as folder:
        note, started = Path(folder, "status"), time.perf_counter()
        subprocess.run(
            [sys.executable, "-c", _REPORTING, note, *map(str, arguments)], check=True, capture_output=True
        )
        return time.perf_counter() - started, int(note.read_text().split("VmHWM:")[1].split()[0]) / 1000

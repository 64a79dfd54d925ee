"""Runs the workstation from a clone, making its environment in .venv on first use.

python3 run.py             open the workstation
python3 run.py demo        or any other lcds command
python3 run.py test        run the tests; further arguments go to pytest
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Does nothing while pyproject.toml is as it was at the last install."""
    stamp = ENVIRONMENT / f"installed{extras}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr)
    if subprocess.call([sys.executable, "-m", "venv", ENVIRONMENT], stdout=sys.stderr):
        sys.exit("The environment could not be made. On Debian or Ubuntu: sudo apt-get install python3-venv")
    if subprocess.call(
        [PYTHON, "-m", "pip", "install", "-q", "-e", f".{extras}"], cwd=ROOT, stdout=sys.stderr
    ):
        sys.exit("The libraries could not be installed. The first run needs an internet connection.")
    stamp.write_text(wanted)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("LCDS Workstation needs Python 3.11 or newer.")
    if sys.argv[1:2] != ["test"]:
        install("")
        return subprocess.call([PYTHON, "-P", "-m", "app", *sys.argv[1:]])
    from app.system import missing_libraries

    if missing := missing_libraries(window=False):
        sys.exit(missing)
    install("[dev]")
    return subprocess.call([PYTHON, "-m", "pytest", *sys.argv[2:]], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())

"""Names the system libraries that Qt needs and this Linux machine lacks. Standard library only."""

import ctypes
import os
import sys

# Library names, with the Debian and Ubuntu packages that hold them.
_FOR_DRAWING = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libcups.so.2": "libcups2",
}
_FOR_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def missing_libraries(*, window: bool) -> str | None:
    """What to install, if anything. PDFs need less than the window does."""
    if sys.platform != "linux":
        return None
    uses_x11 = window and os.environ.get("QT_QPA_PLATFORM", "xcb").startswith("xcb")
    needed = _FOR_DRAWING | (_FOR_X11 if uses_x11 else {})
    missing = {library: package for library, package in needed.items() if not _loads(library)}
    if not missing:
        return None
    return (
        f"System libraries are missing: {', '.join(missing)}. On Debian or Ubuntu, run:\n"
        f"sudo apt-get install {' '.join(missing.values())}"
    )


def missing_display() -> str | None:
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        return None
    return "There is no display to open the window on. “lcds analyze” works without one."


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True

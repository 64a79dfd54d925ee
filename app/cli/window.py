"""lcds and lcds demo"""

from app.cli.console import remark
from app.system import missing_display, missing_libraries
from models.errors import InputError


def open_window() -> int:
    _require_screen()
    from app.gui.start import run_workstation

    return run_workstation()


def open_demo(*, download: bool, synthetic: bool) -> int:
    from app.practice import slides

    if download:
        remark(f"Downloading the practice slide. {slides.CREDIT}")
        slides.download()
    _require_screen()
    from app.gui.start import run_demo

    return run_demo(synthetic=synthetic)


def _require_screen() -> None:
    if problem := missing_libraries(window=True) or missing_display():
        raise InputError(problem)

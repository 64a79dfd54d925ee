"""Sends a PDF to a printer, and knows whether the queue took it."""

import re
import shutil
import subprocess
import sys

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtPrintSupport import QPrinter, QPrinterInfo

from app.qt import qimage
from app.reports.pages import page_images
from models.errors import InputError

_TITLE = "LCDS report"  # queues keep logs, so the title names no patient


class PrintError(InputError):
    """The job was not accepted."""


def printers() -> list[str]:
    """The default one first."""
    return sorted(QPrinterInfo.availablePrinterNames(), key=QPrinterInfo.defaultPrinterName().__ne__)


def send(printer: str, pdf: bytes) -> str:
    """Returns the job's name."""
    return _send_to_windows(printer, pdf) if sys.platform == "win32" else _send_to_cups(printer, pdf)


def _send_to_cups(printer: str, pdf: bytes) -> str:
    """Through lp, because Qt says nothing when CUPS rejects a job."""
    if not shutil.which("lp"):
        raise PrintError("Printing needs the lp command. On Debian or Ubuntu, install cups-client.")
    try:
        done = subprocess.run(["lp", "-d", printer, "-t", _TITLE], input=pdf, capture_output=True, timeout=30)
    except subprocess.TimeoutExpired as error:
        raise PrintError(f"{printer} did not answer. Look at its queue before printing again.") from error
    if done.returncode:
        raise PrintError(
            f"{printer} did not accept the report. {done.stderr.decode(errors='replace').strip()}"
        )
    job = re.search(rf"{re.escape(printer)}-\d+", done.stdout.decode(errors="replace"))
    return job[0] if job else printer


def _send_to_windows(printer: str, pdf: bytes) -> str:
    info = QPrinterInfo.printerInfo(printer)
    device = QPrinter(info, QPrinter.PrinterMode.HighResolution)
    painter = QPainter()
    device.setDocName(_TITLE)
    device.setFullPage(True)
    if info.isNull() or not painter.begin(device):
        raise PrintError(f"{printer} did not accept the report.")
    for number, page in enumerate(map(qimage, page_images(pdf, 300))):
        if number:
            device.newPage()
        size = page.size().scaled(painter.viewport().size(), Qt.AspectRatioMode.KeepAspectRatio)
        painter.drawImage(QRectF(0, 0, size.width(), size.height()), page)
    if not painter.end() or device.printerState() == QPrinter.PrinterState.Error:
        raise PrintError(f"{printer} did not accept the report.")
    return printer

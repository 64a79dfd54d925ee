"""The little of Qt that the window and the reports share."""

import sys
from functools import cache

import numpy as np
from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QGuiApplication, QImage

from pipeline.images import Rgb


def qimage(pixels: Rgb) -> QImage:
    """A copy of RGB or premultiplied RGBA pixels, which outlives the array."""
    pixels = np.ascontiguousarray(pixels)
    height, width, channels = pixels.shape
    layout = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_RGBA8888_Premultiplied
    return QImage(pixels.data, width, height, width * channels, layout).copy()


@cache
def start_without_display() -> QCoreApplication:
    """Lets fonts and PDFs work on a machine that has no screen."""
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    return QCoreApplication.instance() or QGuiApplication(["lcds", *platform])

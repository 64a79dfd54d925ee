"""Turns a stored PDF back into pictures, to show or to print."""

import threading
from collections.abc import Iterator
from contextlib import closing

import numpy as np
import pypdfium2

from pipeline.images import Rgb

_pdfium = threading.Lock()  # PDFium must never run on two threads at once


def page_images(pdf: bytes, dots_per_inch: float) -> Iterator[Rgb]:
    with _pdfium, closing(pypdfium2.PdfDocument(pdf)) as document:
        for page in document:
            with closing(page), closing(page.render(scale=dots_per_inch / 72, rev_byteorder=True)) as bitmap:
                yield np.array(bitmap.to_numpy()[..., :3])

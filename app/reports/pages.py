"""Turns a stored PDF back into pictures, to show or to print, and stamps its pages."""

import ctypes
import io
import threading
from collections.abc import Iterator
from contextlib import closing

import numpy as np
import pypdfium2

from pipeline.images import Rgb

_STAMP_POINTS = 13
_pdfium = threading.Lock()  # PDFium must never run on two threads at once


def page_images(pdf: bytes, dots_per_inch: float) -> Iterator[Rgb]:
    with _pdfium, closing(pypdfium2.PdfDocument(pdf)) as document:
        for page in document:
            with closing(page), closing(page.render(scale=dots_per_inch / 72, rev_byteorder=True)) as bitmap:
                yield np.array(bitmap.to_numpy()[..., :3])


def stamped(pdf: bytes, words: str) -> bytes:
    """The same pages, with a red line of Latin text in the top margin of each."""
    text = ctypes.create_string_buffer(f"{words}\0".encode("utf-16-le"))
    with _pdfium, closing(pypdfium2.PdfDocument(pdf)) as document:
        for page in document:
            with closing(page):
                line = pypdfium2.raw.FPDFPageObj_NewTextObj(document, b"Helvetica-Bold", _STAMP_POINTS)
                pypdfium2.raw.FPDFText_SetText(line, ctypes.cast(text, pypdfium2.raw.FPDF_WIDESTRING))
                pypdfium2.raw.FPDFPageObj_SetFillColor(line, 190, 0, 0, 255)
                pypdfium2.raw.FPDFPageObj_Transform(line, 1, 0, 0, 1, 45, page.get_height() - 28)
                pypdfium2.raw.FPDFPage_InsertObject(page, line)
                page.gen_content()
        document.save(content := io.BytesIO())
    return content.getvalue()

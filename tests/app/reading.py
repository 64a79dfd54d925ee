import unicodedata
from contextlib import closing

import pypdfium2


def page_texts(pdf):
    """Each page's real text, with runs of white space as single spaces."""
    with closing(pypdfium2.PdfDocument(pdf)) as document:
        texts = [page.get_textpage().get_text_bounded() for page in document]
    return [" ".join(unicodedata.normalize("NFKC", text).split()) for text in texts]

"""Why a file gives no pictures."""

from collections.abc import Iterator
from contextlib import contextmanager

from models.errors import InputError


class ImageError(InputError):
    """An image file cannot be read."""


class DamagedError(ImageError):
    def __init__(self) -> None:
        super().__init__("The file ends early or is damaged: it may still be copying.")


class UnsupportedError(ImageError):
    """A file that may be sound, of a kind that is not read."""

    def __init__(self, kind: str) -> None:
        super().__init__(f"{kind} is not read. Save the picture as an RGB TIFF, PNG or JPEG.")


@contextmanager
def explained() -> Iterator[None]:
    """Turns whatever a decoder raises into an ImageError."""
    try:
        yield
    except ImageError:
        raise
    except MemoryError as error:
        raise ImageError("There is not enough memory to read the image.") from error
    except OSError as error:
        if error.filename:  # from the system, not from a decoder
            raise ImageError(f"The file cannot be read: {error.strerror}.") from error
        raise DamagedError from error
    except Exception as error:  # the decoders' errors share no base class
        raise DamagedError from error

"""What the records hold. These values are frozen, and stored as JSON."""

import unicodedata
from datetime import date, datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from app.cases.errors import Refused
from app.words import counted

MAX_LINE = 200
MAX_PROSE = 50_000


def _clean(text: str, limit: int) -> str:
    if len(text) > limit:
        raise Refused(f"A text of {len(text):,} characters is too long: the limit is {limit:,}.")
    printable = (c for c in text if c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cs"))
    return unicodedata.normalize("NFC", "".join(printable)).strip()


def one_line(text: str) -> str:
    return " ".join(_clean(text, MAX_LINE).split())


def prose(text: str) -> str:
    return _clean(text, MAX_PROSE)


def key_of(identifier: str) -> str:
    """The form in which barcodes, patient numbers and logins are compared."""
    return one_line(identifier).casefold()


def searchable(text: str) -> str:
    """Without letter case or accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


Line = Annotated[str, AfterValidator(one_line)]
Prose = Annotated[str, AfterValidator(prose)]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")


class Status(StrEnum):
    CAPTURING = "capturing"
    AWAITING_REVIEW = "awaiting review"
    SIGNED = "signed"
    AMENDED = "amended"
    DISCARDED = "discarded"  # started by mistake; no list shows it

    @property
    def is_frozen(self) -> bool:
        return self in (Status.SIGNED, Status.AMENDED)

    @property
    def is_open(self) -> bool:
        return self in (Status.CAPTURING, Status.AWAITING_REVIEW)


class Laboratory(Value):
    name: Line = ""
    address: Prose = ""
    logo: bytes | None = None  # PNG
    paper: Literal["A4", "Letter"] = "A4"
    lock_after_minutes: int = 10


class Patient(Value):
    identifier: Line = ""
    name: Line = ""
    birth_date: date | None = None
    sex: Line = ""


class SpecimenType(StrEnum):
    CORE = "Needle core biopsy"
    ASPIRATE = "Fine needle aspirate"
    SMEAR = "Smear"
    LAVAGE = "Lavage"


class Specimen(Value):
    type: SpecimenType = SpecimenType.CORE
    site: Line = "Lung"
    side: Line = ""
    requester: Line = ""
    collected: date | None = None
    received: date | None = None


class Origin(Value):
    """Where a field's image came from."""

    time: datetime
    source: str  # the camera's name, or the file's
    um_per_px: float | None
    camera_id: str | None = None
    objective: str | None = None
    settings: dict[str, float | str] = {}
    flat_field: list[list[list[float]]] | None = None  # gains; the stored image is uncorrected
    synthetic: bool = False
    patient_id: str = ""  # named by the file that it came from


class Finding(StrEnum):
    MALIGNANT = "malignant"
    NEGATIVE = "negative"
    OTHER = "other"


class Diagnosis(Value):
    wording: Prose
    finding: Finding = Finding.OTHER
    icd_o: Line = ""
    snomed: Line = ""
    needs_comment: bool = False


class TumourFraction(Value):
    tumour: int
    nuclei: int
    fields: int

    def __str__(self) -> str:
        fields = counted(self.fields, "field")
        return f"{self.tumour / self.nuclei:.0%} ({self.tumour:,} of {self.nuclei:,} nuclei in {fields})"


class Draft(Value):
    """The pathologist's part of a report."""

    diagnosis: Diagnosis | None = None
    description: Prose = ""
    comment: Prose = ""
    limitations: Prose = ""
    pictured: tuple[int, ...] | None = None  # field ids; None leaves the choice to the program
    plain_pictures: bool = False  # without outlines
    fraction: TumourFraction | None = None  # only once the pathologist has confirmed it

import importlib.util
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from hardware.discovery import Places
from hardware.gentl import PATH_VARIABLE
from tests.hardware.pictures import patches
from tests.hardware.rigs import FakeGenicam
from tests.needs import need

pytest.register_assert_rewrite("tests.hardware.behaviour")


@pytest.fixture(autouse=True)
def no_installed_producers(monkeypatch):
    monkeypatch.delenv(PATH_VARIABLE, raising=False)


@pytest.fixture
def read_image():
    def read(path):
        with Image.open(path) as image:
            return np.array(image.convert("RGB"))

    return read


@pytest.fixture
def fake(tmp_path):
    return FakeGenicam(tmp_path / "producer", patches())


@pytest.fixture
def viky():
    """The producer that comes with the genicam package."""
    package = importlib.util.find_spec("genicam")
    producer = package and Path(package.origin).with_name("viky.cti")
    need(producer and producer.exists(), "Needs viky.cti, on Linux or Windows: pip install 'genicam>=1.6'")
    return Places(producers=(producer,))

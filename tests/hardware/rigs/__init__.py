"""Cameras to test with where there is no hardware."""

from tests.hardware.rigs.fake_genicam import FakeGenicam

__all__ = ["FakeGenicam"]

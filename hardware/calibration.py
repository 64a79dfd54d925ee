"""Scale from a stage micrometer; white balance and shading from blank glass."""

from hardware.camera import CalibrationError
from hardware.flat_field import FlatField
from hardware.micrometer import micrometer_scale

__all__ = ["CalibrationError", "FlatField", "micrometer_scale"]

"""Which of the scales that files hold can be believed."""

_STATED_UM_PER_PX = (0.01, 1000.0)
_RESOLUTION_UM_PER_PX = (0.04, 2.2)  # no screen, printer or flatbed scanner is this fine
_SCREEN_DOTS_PER_INCH = (72, 96, 150, 300)
UM_PER_INCH = 25400.0
_UNITS = {
    1e-4: "å angstrom angstroms",
    1e-3: "nm nanometer nanometers nanometre nanometres",
    1.0: "µm μm um \\u00b5m micron microns micrometer micrometers micrometre micrometres",
    1e3: "mm millimeter millimeters millimetre millimetres",
    1e4: "cm centimeter centimeters centimetre centimetres",
    UM_PER_INCH: "in inch inches",
    1e6: "m meter meters metre metres",
}
_UM_PER_UNIT = {name: um for um, names in _UNITS.items() for name in names.split()}


def um_per_unit(name: str) -> float:
    """0 for a name that is no unit of length, such as "pixel"."""
    return _UM_PER_UNIT.get(name.strip().lower(), 0.0)


def stated_scale(across_um: float, down_um: float) -> float | None:
    """A pixel size that a file gives as such, if it is square and not a screen's or printer's."""
    if any(abs(across_um * dots / UM_PER_INCH - 1) < 0.001 for dots in _SCREEN_DOTS_PER_INCH):
        return None
    return _within(across_um, down_um, *_STATED_UM_PER_PX)


def resolution_scale(dots_across: float, dots_down: float, unit_um: float) -> float | None:
    """A scale from dots per inch or centimetre, which most files have and few mean."""
    if not (dots_across > 0 and dots_down > 0):
        return None
    return _within(unit_um / dots_across, unit_um / dots_down, *_RESOLUTION_UM_PER_PX)


def _within(across_um: float, down_um: float, low: float, high: float) -> float | None:
    if low <= across_um <= high and abs(down_um / across_um - 1) < 0.02:
        return round(across_um, 6)
    return None

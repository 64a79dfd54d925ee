"""Cameras behind one small protocol, and their calibration."""

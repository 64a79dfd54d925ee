"""The microscope: live view, live verdicts and capture."""

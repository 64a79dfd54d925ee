"""Errors whose message is written for the user."""


class InputError(Exception):
    """Something the user supplied cannot be used. The message names the cause."""


class ModelFileError(InputError):
    """A model is missing, damaged, foreign or from a newer version."""


class TrainingError(InputError):
    """The examples cannot make a model."""

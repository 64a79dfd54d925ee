import os

import pytest


def need(present: object, advice: str) -> None:
    """Skips the test if a rig's part is missing. CI has to have them all, so there it fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(advice)

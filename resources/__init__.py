"""Files that ship with the program: models, the report template, the icon."""

from pathlib import Path

FOLDER = Path(__file__).parent
MODELS = FOLDER / "models"

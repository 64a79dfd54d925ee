import io
import json
import zipfile

import numpy as np
import pytest

from models.errors import ModelFileError
from models.model_file import model_bytes, read_model


def rewritten(content, name, change):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w") as new:
        for entry in old.namelist():
            new.writestr(entry, change(old.read(entry)) if entry == name else old.read(entry))
    return result.getvalue()


def test_a_model_comes_back_the_same(practice, analysed, tmp_path):
    (tmp_path / "m").write_bytes(model_bytes(practice))
    again, cells = read_model(tmp_path / "m", "m"), analysed[2].measurements.values
    assert again.card == practice.card
    assert model_bytes(again) == model_bytes(practice)
    assert np.array_equal(again.ned.judge(cells).level_two, practice.ned.judge(cells).level_two)


def pickled(_):
    content = io.BytesIO()
    np.save(content, np.array([{}], dtype=object))
    return content.getvalue()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:500] + b"x" + content[501:],
        lambda content: rewritten(content, "model.json", lambda _: b'{"format": "other"}'),
        lambda content: rewritten(content, "ned/clear_below.npy", pickled),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_by_name(practice, tmp_path, spoil):
    (tmp_path / "mine.lcds").write_bytes(spoil(model_bytes(practice)))
    with pytest.raises(ModelFileError, match=r"mine\.lcds is damaged"):
        read_model(tmp_path / "mine.lcds", "mine.lcds")


def test_a_newer_format_is_refused(practice, tmp_path):
    newer = rewritten(
        model_bytes(practice),
        "model.json",
        lambda text: json.dumps(json.loads(text) | {"format_version": 99}),
    )
    (tmp_path / "m").write_bytes(newer)
    with pytest.raises(ModelFileError, match="newer"):
        read_model(tmp_path / "m", "m")

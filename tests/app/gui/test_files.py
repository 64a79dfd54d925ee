import numpy as np
import tifffile


def test_a_whole_slide_opens_under_the_virtual_microscope(person, pyramid):
    person.scan("S-01")
    person.window.open_paths([pyramid[0]])
    microscope = person.bench.microscope
    person.until(lambda: microscope.stage and microscope.stage.slide.shape == pyramid[1].shape)
    person.capture_at(3200, 1400)
    [field] = person.session.case.fields
    assert (field.summary.type, field.summary.um_per_px) == ("squamous", 0.4)


def test_each_page_becomes_a_field_with_the_files_own_scale_and_can_be_exported(person, drawn, tmp_path):
    scale = {"resolution": (25_000, 25_000), "resolutionunit": "CENTIMETER"}
    tifffile.imwrite(tmp_path / "two.tif", np.stack([drawn[0].rgb, drawn[2].rgb]), **scale)
    person.scan("S/01")
    person.window.open_paths([tmp_path / "two.tif"])
    person.settle()
    person.dialog().scale.setText("0.25")
    person.submit(person.dialog())
    assert [(f.summary.verdict, f.summary.um_per_px) for f in person.session.case.fields] == [
        ("normal", 0.4),
        ("cancer", 0.4),
    ]
    person.command("Export")
    person.dialog().folder.setText(str(tmp_path / "out"))
    person.submit(person.dialog())
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == [
        "S-01_field-1.csv",
        "S-01_field-2.csv",
    ]

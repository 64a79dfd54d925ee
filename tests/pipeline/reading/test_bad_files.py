import io
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image
from pydicom import dcmread, uid

from pipeline.reading.errors import ImageError
from pipeline.reading.files import open_bytes, open_file, read_image
from pipeline.reading.folders import list_images
from tests.pipeline.reading.saving import dicom, dicom_level, reduced, tiff, tiff_pages


@pytest.mark.parametrize("name", ["é 肺.PNG", "a.tif", "a.bmp", "a.webp"])
def test_lossless_formats_give_the_same_pixels(drawn, tmp_path, name):
    rgb = drawn[1].rgb[:120, :160]
    Image.fromarray(rgb).save(tmp_path / name, lossless=True)
    assert np.array_equal(read_image(tmp_path / name), rgb)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp"])
def test_half_a_file_is_an_error_and_not_half_a_picture(drawn, tmp_path, suffix):
    path = (tmp_path / "a").with_suffix(suffix)
    Image.fromarray(drawn[1].rgb).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ImageError, match="ends early"):
        read_image(path)


def with_tag(name, value):
    content = io.BytesIO(tiff(np.zeros((8, 8, 3), np.uint8), metadata=None))
    tifffile.TiffFile(content, mode="r+").pages[0].tags[name].overwrite(value)
    return content.getvalue()


def as_video(content):
    data = dcmread(io.BytesIO(content))
    data.file_meta.TransferSyntaxUID = uid.MPEG4HP41
    data.save_as(file := io.BytesIO())
    return file.getvalue()


def png_claiming(side):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0), b"IDAT"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (bytes(5000), "empty"),
        (b"text", "not an image of a kind that is read"),
        (b"8BPS\0\1" + bytes(200), "not an image of a kind that is read"),
        (tiff(np.zeros((8, 8, 3), np.uint8), photometric="cielab"), "kind of TIFF is not read"),
        (with_tag("Compression", 34720), "compression is not read"),
        (as_video(dicom(np.zeros((8, 8, 3), np.uint8), uid.RLELossless)), "MPEG.* is not read"),
        (png_claiming(9200), "whole slide"),
        (png_claiming(60000), "megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_name_their_cause(tmp_path, content, cause):
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(ImageError, match=cause):
        read_image(tmp_path / "a.png")


def test_a_raw_file_is_not_taken_for_its_preview(tmp_path):
    (tmp_path / "a.NEF").write_bytes(tiff(np.zeros((8, 8, 3), np.uint8)))
    with pytest.raises(ImageError, match="raw file is not read"):
        open_file(tmp_path / "a.NEF")


def test_a_lost_page_is_an_error(drawn):
    content = tiff_pages([drawn[kind].rgb for kind in range(3)])
    with pytest.raises(ImageError, match="ends early"):
        open_bytes(content[: tifffile.TiffFile(io.BytesIO(content)).pages[2].offset - 1])


def test_every_file_of_a_folder_is_listed_or_named_as_passed_over(tmp_path):
    root = tmp_path / "root"
    for name in ["a.JPG", "sub/b.vsi", "._a.jpg", ".cache/c.png", "notes.txt", "../elsewhere/d.png"]:
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).touch()
    (root / "IM0001").write_bytes(dicom(np.zeros((8, 8, 3), np.uint8)))
    (root / "link").symlink_to(tmp_path / "elsewhere")
    (root / "sub" / "loop").symlink_to(root)
    listing = list_images([root, root / "a.JPG"])
    assert [path.name for path in listing.images] == ["IM0001", "a.JPG", "d.png", "b.vsi"]
    assert [path.name for path in listing.passed_over] == ["._a.jpg", ".cache", "notes.txt", "loop"]


def test_a_dicom_slide_is_one_image_from_any_of_its_files(drawn, tmp_path):
    rgb = drawn[2].rgb[:128, :160]
    (tmp_path / "1").write_bytes(dicom_level([rgb[:64, :64]], 20, "1.2", "LABEL"))
    (tmp_path / "2").write_bytes(dicom_level([reduced(rgb)], 0.8, "1.2"))
    (tmp_path / "3").write_bytes(dicom_level([rgb], 0.4, "1.2"))
    (tmp_path / "4").write_bytes(dicom_level([rgb[::-1]], 0.4, "1.3"))
    listed = list_images([tmp_path]).images
    assert len(listed) == 2
    assert np.array_equal(list(map(read_image, listed)), [rgb, rgb[::-1]])
    assert all(np.array_equal(read_image(tmp_path / name), rgb) for name in "123")


@pytest.mark.skipif(os.name != "posix", reason="It limits a process's memory.")
def test_oversized_files_are_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "a.dcm").write_bytes(dicom(np.zeros((8, 8, 3), np.uint8), Rows=60_000, Columns=60_000))
    (tmp_path / "b.pgm").write_bytes(b"P5 60000 60000 255 ")
    tifffile.imwrite(tmp_path / "c.tif", np.zeros((8, 8, 3), np.uint8), metadata=None, compression="zlib")
    with tifffile.TiffFile(tmp_path / "c.tif", mode="r+") as file:
        for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            file.pages[0].tags[tag].overwrite(60_000)
    with (tmp_path / "d.jpg").open("wb") as file:
        file.write(b"\xff\xd8\xff\xe0")
        file.truncate(3 * 10**9)
    command = ["prlimit", "--data=1500000000", sys.executable, "-m", "app", "analyze", tmp_path, "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("larger than the limit")) == (1, 4), done

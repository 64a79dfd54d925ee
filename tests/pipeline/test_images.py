import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from pipeline.images import ImageError, find_images, read_image


@pytest.mark.parametrize("name", ["é 肺.PNG", "a.tif", "a.bmp", "a.webp"])
def test_lossless_formats_give_the_same_pixels(drawn, tmp_path, name):
    rgb = drawn[1].rgb[:120, :160]
    Image.fromarray(rgb).save(tmp_path / name, lossless=True)
    assert np.array_equal(read_image(tmp_path / name), rgb)


def test_rotation_transparency_and_twelve_bits(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (30, 20)).save(tmp_path / "turned.jpg", exif=exif)
    Image.new("RGBA", (4, 4), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    Image.fromarray(np.array([[0, 2048, 4095]], np.uint16)).save(tmp_path / "deep.png")
    assert read_image(tmp_path / "turned.jpg").shape == (30, 20, 3)
    assert (read_image(tmp_path / "clear.png") == 255).all()
    assert read_image(tmp_path / "deep.png")[0, :, 0].tolist() == [0, 128, 255]


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp"])
def test_half_a_file_is_an_error_and_not_half_a_picture(drawn, tmp_path, suffix):
    path = (tmp_path / "a").with_suffix(suffix)
    Image.fromarray(drawn[1].rgb).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ImageError, match="ends early"):
        read_image(path)


def png_claiming(side):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0), b"IDAT"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"text", "not a JPEG"),
        (png_claiming(9200), "megapixels"),
        (png_claiming(60000), "megapixels"),
    ],
)
def test_bad_files_name_their_cause(tmp_path, content, cause):
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(ImageError, match=cause):
        read_image(tmp_path / "a.png")


def test_a_folders_hidden_and_unrelated_files_are_passed_over(tmp_path):
    for name in ["a.JPG", "sub/b.png", "._a.jpg", ".cache/c.png", "notes.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [path.name for path in find_images([tmp_path, tmp_path / "a.JPG"])] == ["a.JPG", "b.png"]

"""The same picture, saved every way, comes back the same."""

import io
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms
from pydicom import Dataset, FileMetaDataset, uid

from models.classes import CellClass, Verdict
from pipeline.batch import analyse_files
from pipeline.images import ImageError, contents_of, decode_image, open_slide, read_contents
from pipeline.tally import Tally

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def tiff(pixels, **options):
    tifffile.imwrite(file := io.BytesIO(), pixels, **options)
    return file.getvalue()


def pillow(image, kind, **options):
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(
        file := io.BytesIO(), kind, **options
    )
    return file.getvalue()


def opencv(pixels, suffix):
    return cv2.imencode(suffix, pixels[..., ::-1] if pixels.ndim == 3 else pixels)[1].tobytes()


def dicom(pixels, syntax=None, bits=8, colours="RGB", **tags):
    data = Dataset()
    data.SOPClassUID, data.file_meta = uid.VLMicroscopicImageStorage, FileMetaDataset()
    data.set_pixel_data(pixels, colours, bits)
    data.update(tags)
    if syntax:
        data.compress(syntax)
    data.save_as(file := io.BytesIO(), enforce_file_format=True)
    return file.getvalue()


def deep(rgb, bits):
    return np.round(rgb / 255 * (2**bits - 1)).astype(np.uint16)


def planes(rgb):
    return np.moveaxis(rgb, -1, 0)


def opaque(rgb):
    return np.dstack([rgb, np.full(rgb.shape[:2], np.iinfo(rgb.dtype).max, rgb.dtype)])


WAYS = {
    "LZW TIFF": lambda rgb: tiff(rgb, compression="lzw"),
    "tiled big-endian BigTIFF": lambda rgb: tiff(rgb, tile=(32, 32), bigtiff=True, byteorder=">"),
    "planar TIFF": lambda rgb: tiff(planes(rgb), photometric="rgb", planarconfig="separate"),
    "OME channels": lambda rgb: tiff(
        planes(rgb), ome=True, photometric="minisblack", metadata={"axes": "CYX"}
    ),
    "ImageJ composite": lambda rgb: tiff(planes(deep(rgb, 12)), imagej=True, metadata={"axes": "CYX"}),
    "ImageJ RGB": lambda rgb: tiff(rgb, imagej=True),
    "float TIFF": lambda rgb: tiff(rgb / np.float32(255), photometric="rgb"),
    "TIFF with alpha": lambda rgb: tiff(opaque(deep(rgb, 16))),
    "turned TIFF": lambda rgb: tiff(np.rot90(rgb), extratags=[(274, "H", 1, 6)]),
    "CMYK TIFF": lambda rgb: pillow(Image.fromarray(rgb).convert("CMYK"), "TIFF"),
    "TIFF with a profile": lambda rgb: tiff(rgb, iccprofile=SRGB),
    "PNG with alpha and a profile": lambda rgb: pillow(opaque(rgb), "PNG", icc_profile=SRGB),
    "JPEG 2000": lambda rgb: pillow(rgb, "JPEG2000"),
    "DICOM": dicom,
    "DICOM RLE": lambda rgb: dicom(rgb, uid.RLELossless),
    "DICOM JPEG 2000": lambda rgb: dicom(rgb, uid.JPEG2000Lossless),
    "DICOM JPEG-LS": lambda rgb: dicom(rgb, uid.JPEGLSLossless),
    "12-bit DICOM": lambda rgb: dicom(deep(rgb, 12), bits=12),
    **{f"{bits}-bit TIFF": lambda rgb, bits=bits: tiff(deep(rgb, bits)) for bits in (10, 12, 14, 16)},
    **{
        f"{b}-bit {s}": lambda rgb, b=b, s=s: opencv(deep(rgb, b), s)
        for b in (12, 16)
        for s in (".png", ".ppm")
    },
}
GREY_WAYS = {
    "PGM": lambda grey: opencv(grey, ".pgm"),
    "12-bit PGM": lambda grey: opencv(deep(grey, 12), ".pgm"),
    "white-is-zero TIFF": lambda grey: tiff(255 - grey, photometric="miniswhite"),
    "palette TIFF": lambda grey: pillow(Image.fromarray(grey).convert("P"), "TIFF"),
    "palette PNG": lambda grey: pillow(Image.fromarray(grey).convert("P"), "PNG"),
    "inverted DICOM": lambda grey: dicom(4095 - deep(grey, 12), bits=12, colours="MONOCHROME1"),
}


@pytest.fixture
def rgb(drawn):
    return drawn[2].rgb[:96, :128].copy()


@pytest.mark.parametrize("way", WAYS)
def test_colour(rgb, way):
    assert np.array_equal(decode_image(WAYS[way](rgb)), rgb)


@pytest.mark.parametrize("way", GREY_WAYS)
def test_grey(rgb, way):
    assert np.array_equal(decode_image(GREY_WAYS[way](rgb[..., 1].copy())), rgb[..., [1, 1, 1]])


def test_lossy_files_come_close(rgb):
    from pydicom.encaps import encapsulate

    jpeg, data = pillow(rgb, "JPEG", quality=95), Dataset()
    data.SOPClassUID, data.file_meta = uid.VLMicroscopicImageStorage, FileMetaDataset()
    data.set_pixel_data(rgb, "YBR_FULL", 8)
    data.PixelData, data.file_meta.TransferSyntaxUID = encapsulate([jpeg]), uid.JPEGBaseline8Bit
    data.save_as(file := io.BytesIO(), enforce_file_format=True)
    cmyk = pillow(Image.fromarray(rgb).convert("CMYK"), "JPEG", quality=95)
    for content in (
        file.getvalue(),
        cmyk,
        tiff(rgb, compression="jpeg"),
        pillow(Image.fromarray(rgb).convert("YCbCr"), "TIFF"),
    ):
        assert np.abs(decode_image(content).astype(int) - rgb).mean() < 5


@pytest.mark.parametrize("way", WAYS)
def test_a_file_that_ends_early_is_an_error(rgb, way):
    content = WAYS[way](rgb)
    with pytest.raises(ImageError):
        decode_image(content[: len(content) * 2 // 3])


@pytest.mark.parametrize(
    ("save", "um_per_px"),
    [
        (
            lambda rgb: tiff(
                rgb,
                ome=True,
                metadata={"PhysicalSizeX": 250, "PhysicalSizeXUnit": "nm", "PhysicalSizeY": 0.25},
            ),
            0.25,
        ),
        (lambda rgb: tiff(rgb, imagej=True, resolution=(4, 4), metadata={"unit": "um"}), 0.25),
        (lambda rgb: tiff(rgb, resolution=(40_000, 40_000), resolutionunit="CENTIMETER"), 0.25),
        (lambda rgb: dicom(rgb, PixelSpacing=[0.00025, 0.00025]), 0.25),
        (lambda rgb: pillow(rgb, "PNG", dpi=(101_600, 101_600)), 0.25),
        (lambda rgb: tiff(rgb, resolution=(40_000, 20_000), resolutionunit="CENTIMETER"), None),
        (lambda rgb: tiff(rgb, ome=True, metadata={"PhysicalSizeX": 352.78, "PhysicalSizeY": 352.78}), None),
        *((lambda rgb, d=d: tiff(rgb, resolution=(d, d)), None) for d in (1, 72, 300, 9600)),
        *((lambda rgb, k=k: pillow(rgb, k, dpi=(96, 96)), None) for k in ("JPEG", "PNG", "BMP")),
    ],
)
def test_only_a_believable_scale_is_taken(rgb, save, um_per_px):
    assert contents_of(save(rgb)).um_per_px == um_per_px


def test_real_files(data):
    scales = {"cells.ome.tif": 0.25, "cells.tif": 0.25, "HE_example.tif": 0.5, "cmu-1-small-region.svs": None}
    pictures = {}
    for file in (data / "formats").iterdir():
        found = read_contents(file)
        pictures[file.name] = found.pages[0]()
        if file.suffix != ".dcm":
            assert found.um_per_px == pytest.approx(scales.get(file.name), abs=0.001)
    assert np.array_equal(pictures["cells.ome.tif"], pictures["cells.tif"])
    assert pictures["Landscape_6.jpg"].shape == (1200, 1800, 3)
    assert pictures["shapes_lzw_12bps.tif"].max() > 250
    assert open_slide(data / "formats" / "cmu-1-small-region.svs").um_per_px == 0.499


def tallied(path, model):
    tally = Tally()
    for judged in next(files := analyse_files([path], model, 0.4)):
        tally.add(judged)
    files.close()
    return tally


def test_a_cancer_on_a_later_page_is_found_and_a_lost_page_is_an_error(drawn, practice, tmp_path):
    pages = [Image.fromarray(drawn[kind].rgb) for kind in (0, 0, 2)]
    content = pillow(pages[0], "TIFF", save_all=True, append_images=[*pages[1:], pages[0].reduce(8)])
    (tmp_path / "pages.tif").write_bytes(content)
    tally = tallied(tmp_path / "pages.tif", practice)
    assert (tally.summary.verdict, tally.most_suspicious[0].place.page, tally.fields.total()) == (
        Verdict.CANCER,
        3,
        3,
    )
    with pytest.raises(ImageError, match="ends early"):
        contents_of(content[: tifffile.TiffFile(io.BytesIO(content)).pages[2].offset - 1])


def test_tissue_that_could_not_be_assessed_keeps_a_file_from_being_cleared(drawn, practice, tmp_path):
    tifffile.imwrite(
        tmp_path / "pages.tif", np.stack([drawn[0].rgb, cv2.GaussianBlur(drawn[2].rgb, (0, 0), 8)])
    )
    assert tallied(tmp_path / "pages.tif", practice).summary.verdict is Verdict.REVIEW


def test_a_slide_is_walked_over_its_tissue_only(pyramid, practice):
    path, rgb = pyramid
    slide = open_slide(path)
    assert slide.um_per_px == 0.4
    assert np.array_equal(slide[900:1100, 2500:2800], rgb[900:1100, 2500:2800])
    assert (
        np.abs(
            slide[::8, ::8].astype(int)
            - cv2.resize(rgb, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
        ).mean()
        < 1
    )
    tally = tallied(path, practice)
    assert (tally.summary.type, tally.fields.total()) == (CellClass.SQUAMOUS.key, 2)
    assert vars(tally.most_suspicious[0].place) == {"page": 0, "x_px": 2560, "y_px": 960}


@pytest.mark.skipif(os.name != "posix", reason="It limits a process's memory.")
def test_oversized_files_are_refused_under_a_memory_cap(rgb, tmp_path):
    huge = {"Rows": 60_000, "Columns": 60_000}
    (tmp_path / "a.dcm").write_bytes(dicom(rgb, **huge))
    (tmp_path / "b.pgm").write_bytes(b"P5 60000 60000 255 ")
    (tmp_path / "c.tif").write_bytes(tiff(rgb, metadata=None))
    with tifffile.TiffFile(tmp_path / "c.tif", mode="r+") as file:
        for tag in ("ImageWidth", "ImageLength"):
            file.pages[0].tags[tag].overwrite(60_000)
    with (tmp_path / "d.jpg").open("wb") as file:
        file.truncate(3 * 10**9)
    command = ["prlimit", "--data=1500000000", sys.executable, "-m", "app", "analyze", tmp_path, "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("larger than the limit")) == (1, 4), done

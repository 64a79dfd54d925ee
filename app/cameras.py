"""Connects the camera layer to this bench's settings and to the one image reader."""

from pathlib import Path

from app.cases.workspace import Bench
from hardware import discovery
from hardware.camera import CameraInfo
from hardware.feed import Feed
from models.errors import InputError
from pipeline.images import Rgb, read_contents


def places(bench: Bench) -> discovery.Places:
    kind, _, where = bench.camera.partition(":")
    return discovery.Places(bench.producers, (Path(where),) if kind == "folder" else ())


def find_cameras(bench: Bench) -> list[CameraInfo]:
    return discovery.list_cameras(places(bench))


def start_feed(camera_id: str, bench: Bench) -> Feed:
    try:
        info = discovery.camera_info(camera_id)
    except ValueError as error:
        raise InputError(f"“{camera_id}” is not a camera's id. “lcds cameras” lists them.") from error
    settings = bench.camera_settings.get(camera_id, {})
    return Feed(info, lambda: discovery.open_camera(camera_id, places(bench), _read), settings)


def _read(path: Path) -> tuple[Rgb, str]:
    found = read_contents(path)
    return found.pages[0](), found.patient_id

"""Draws what a microscope camera would see."""

import cv2
import numpy as np

PATCHES = np.array([[[200, 40, 90], [30, 180, 60]], [[50, 70, 220], [240, 238, 130]]], np.uint8)


def patches(width=64, height=48):
    """Four colours, each different in every channel."""
    return cv2.resize(PATCHES, (width, height), interpolation=cv2.INTER_NEAREST)


def glass(width=1280, height=960):
    return np.full((height, width, 3), 235, np.uint8)


def tissue(width=1280, height=960, seed=0, nuclei_per_megapixel=500, stroma=True):
    """Purple nuclei in pink stroma, or on bare glass."""
    random = np.random.default_rng(seed)
    rgb = glass(width, height)
    if stroma:
        fibres = cv2.resize(random.random((height // 14, width // 14), np.float32), (width, height))
        rgb = (rgb * np.exp(-fibres[..., None] * np.float32([0.15, 0.7, 0.35]))).astype(np.uint8)
    for _ in range(width * height * nuclei_per_megapixel // 10**6):
        centre, axes = random.integers((width, height)).tolist(), random.integers(8, 20, 2).tolist()
        colour = (np.array([95, 55, 140]) * random.uniform(0.7, 1.3)).tolist()
        cv2.ellipse(rgb, centre, axes, random.uniform(0, 180), 0, 360, colour, -1, cv2.LINE_AA)
    return rgb


def micrometer(spacing_px, angle_deg=0.0, divisions=100, centre=(640, 480), baseline=True):
    """A scale with longer fifth and tenth ticks and digits, drawn large and then reduced."""
    unit, zoom = 40, 3  # pixels to a division on the drawing; the oversampling of the picture
    drawing = np.zeros((16 * unit, (divisions + 8) * unit), np.uint8)
    for tick in range(divisions + 1):
        x, length = (tick + 4) * unit, 8 if tick % 10 == 0 else 6 if tick % 5 == 0 else 4
        drawing[(12 - length) * unit : 12 * unit, x - 4 : x + 4] = 255
        if tick % 10 == 0:
            cv2.putText(drawing, str(tick), (x - unit, 3 * unit), cv2.FONT_HERSHEY_SIMPLEX, 3, 255, 6)
    if baseline:
        drawing[12 * unit : 12 * unit + 8, 4 * unit : -4 * unit] = 255
    scale = spacing_px * zoom / unit
    middle = (drawing.shape[1] / 2, 10 * unit)
    place = cv2.getRotationMatrix2D(middle, angle_deg, scale)
    place[:, 2] += np.multiply(centre, zoom) - middle
    ink = cv2.warpAffine(cv2.blur(drawing, (int(1 / scale) | 1,) * 2), place, (1280 * zoom, 960 * zoom))
    ink = cv2.resize(ink, (1280, 960), interpolation=cv2.INTER_AREA)
    return (glass() * (1 - ink[..., None] / np.float32(300))).astype(np.uint8)


def photograph(rgb, *, blur_px=0.8, lamp=(1, 1, 1), shading=0.3, noise=2.0, specks=0, corners=False, seed=0):
    """Through a microscope. Its shading and dust stay in place whatever the seed."""
    height, width = rgb.shape[:2]
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    light = (1 - shading * ((x - 0.1) ** 2 + y**2) / 2).astype(np.float32)
    dust = np.ones_like(light)
    for centre in np.random.default_rng(99).integers((width, height), size=(specks, 2)).tolist():
        cv2.circle(dust, centre, 7, 0.35, -1)
    if corners:
        dust[np.hypot(x * width, y * height) > 0.95 * width] = 0.02
    light *= cv2.GaussianBlur(dust, (0, 0), 2)
    seen = cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), blur_px) * light[..., None] * np.float32(lamp)
    seen += noise * np.random.default_rng(seed).standard_normal(seen.shape, np.float32)
    return seen.round().clip(0, 255).astype(np.uint8)

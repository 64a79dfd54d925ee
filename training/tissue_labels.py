"""Gives kinds to the nuclei of lung fields, which come with one label per field.

The result is model-labelled: the first network has seen nucleus kinds only in colon, so its
opinion is combined with size and shape, and doubtful nuclei stay unlabelled.
"""

import numpy as np
import torch
from torch.nn import functional as F

from models.arrays import Floats
from pipeline.images import Rgb
from pipeline.measurements import Measurements, measure
from pipeline.networks import sample as sample_map
from pipeline.nuclei import enlarged, separate
from training.tissue_data import STORED_UM_PER_PX, WORKING_UM_PER_PX, Kind, Sample, label_maps, rescaled
from training.tissue_network import TissueNetwork


@torch.no_grad()
def label_nuclei(network: TissueNetwork, field: Sample) -> None:
    """Fills in the field's maps and kinds."""
    rgb = rescaled(field.rgb, STORED_UM_PER_PX / WORKING_UM_PER_PX)
    height, width = rgb.shape[:2]
    picture = torch.from_numpy(rgb).permute(2, 0, 1)[None].float()
    outlines, kinds, *_ = network(F.pad(picture, (0, -width % 32, 0, -height % 32), mode="reflect"))
    labels = separate(*outlines[0, :, :height, :width].sigmoid().numpy())
    nuclei = measure(rgb, labels, WORKING_UM_PER_PX)
    chances = sample_map(kinds[0].softmax(0).numpy(), 4, nuclei.centres_px)
    found = _in_tumour(nuclei, chances) if field.growth else np.full(len(nuclei), Kind.NORMAL_LUNG)
    size = field.rgb.shape[1], field.rgb.shape[0]
    field.maps, field.kinds = label_maps(enlarged(labels, *size), np.append(0, found).astype(np.uint8), size)
    if not field.growth:  # whatever else gets outlined in normal lung is benign too
        field.kinds[:] = Kind.NORMAL_LUNG
        field.maps[..., 2] = field.maps[..., 2].clip(2)


def _in_tumour(nuclei: Measurements, chances: Floats) -> Rgb:
    malignant, epithelial, inflammatory, spindle = chances.T
    area, roundness = nuclei["area"], nuclei["roundness"]
    tumour = (area > 28) & (malignant + epithelial > 0.35) | (area > 48) & (roundness > 0.68)
    lymphocyte = (area < 28) & (inflammatory > 0.55) & ~nuclei.cut_off
    fibroblast = (area < 40) & (spindle > 0.8) & (roundness < 0.8) & ~nuclei.cut_off
    kinds = [Kind.MALIGNANT, Kind.INFLAMMATORY, Kind.SPINDLE]
    return np.select([tumour, lymphocyte, fibroblast], kinds, Kind.UNKNOWN).astype(np.uint8)

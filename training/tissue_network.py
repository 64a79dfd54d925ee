"""The H&E network: a ResNet-18 trunk, with heads for outlines, nucleus kind, growth and general features."""

from typing import NamedTuple

import timm
from torch import Tensor, nn
from torch.nn import functional as F

TRUNK = "resnet18.a1_in1k"
KINDS = ("malignant", "epithelial", "inflammatory", "spindle")
EMBEDDING, LOCAL_EMBEDDING = 24, 12
GENERAL, GENERAL_STRIDE = 128, 16


class Outputs(NamedTuple):
    outlines: Tensor  # logits of (nucleus, depth inside it), per pixel
    kinds: Tensor  # logits of KINDS, every 4 pixels
    embedding: Tensor  # what those are read from
    local_kinds: Tensor  # the same two, from the nucleus and little around it
    local_embedding: Tensor
    growth: Tensor  # logits of glandular, squamous and other growth, every 16 pixels
    general: Tensor  # the teacher's features, every 16 pixels


def conv(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def doubled(maps: Tensor) -> Tensor:
    return F.interpolate(maps, scale_factor=2.0, mode="nearest")


def malignancy(kinds: Tensor) -> Tensor:
    """The log-odds of the first of KINDS against the rest."""
    return kinds[:, :1] - kinds[:, 1:].exp().sum(1, keepdim=True).log()


class TissueNetwork(nn.Module):
    """Takes RGB in 0..255, (N, 3, H, W) with H and W multiples of 32.

    There is no global pooling, so an answer depends only on nearby tissue: tiles agree,
    and the rest of a field cannot talk a cell into being normal.
    """

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.trunk = timm.create_model(TRUNK, pretrained=pretrained, features_only=True, out_indices=range(4))
        self.at32 = nn.Sequential(conv(256, 256, stride=2), conv(256, 256))
        self.at16 = nn.Sequential(conv(256, 384, 1), conv(384, 256, 1))
        self.from16, self.from8 = conv(256, 64, 1), conv(128, 64, 1)
        self.at8 = conv(64, 64)
        self.to4, self.from4 = conv(64, 48, 1), conv(64, 48, 1)
        self.at4 = nn.Sequential(conv(48, 48), conv(48, 32))
        self.to2, self.from2 = conv(32, 16, 1), conv(64, 16, 1)
        self.at2 = conv(16, 16)
        self.outlines = nn.Sequential(nn.Conv2d(16, 8, 3, padding=1), nn.PixelShuffle(2))
        self.surroundings = nn.Sequential(nn.Dropout2d(0.2), conv(256, 48, 1))
        self.near, self.own = conv(64, 48, 1), conv(32, 48, 1)
        self.embedding = nn.Sequential(conv(48, 48, 1), nn.Conv2d(48, EMBEDDING, 1))
        self.kinds = nn.Conv2d(EMBEDDING, len(KINDS), 1)
        self.local_near, self.local_own = conv(128, 32, 1), conv(64, 32, 1)
        self.local_embedding = nn.Sequential(conv(32, 32, 1), nn.Conv2d(32, LOCAL_EMBEDDING, 1))
        self.local_kinds = nn.Conv2d(LOCAL_EMBEDDING, len(KINDS), 1)
        self.growth = nn.Sequential(nn.Dropout2d(0.3), nn.Conv2d(256, 3, 1))
        self.general = nn.Conv2d(256, GENERAL, 1)

    def stages(self, rgb: Tensor) -> list[Tensor]:
        """The trunk's features at strides 2 to 16."""
        return list(self.trunk((rgb - 160.0) / 64.0))

    def forward(self, rgb: Tensor) -> Outputs:
        return self.heads(self.stages(rgb))

    def heads(self, stages: list[Tensor]) -> Outputs:
        by2, by4, by8, by16 = stages
        at16 = self.at16(by16 + doubled(self.at32(by16)))
        at8 = self.at8(doubled(self.from16(by16)) + self.from8(by8))
        at4 = self.at4(doubled(self.to4(at8)) + self.from4(by4))
        at2 = self.at2(doubled(self.to2(at4)) + self.from2(by2))
        around = doubled(self.surroundings(at16)) + self.near(at8)
        embedding = self.embedding(doubled(around) + self.own(at4))
        local = self.local_embedding(doubled(self.local_near(by8)) + self.local_own(by4))
        return Outputs(
            self.outlines(at2),
            self.kinds(embedding),
            embedding,
            self.local_kinds(local),
            local,
            self.growth(at16),
            self.general(at16),
        )

"""The H&E network: one MobileNetV4 trunk, with heads for outlines, nucleus kind and growth."""

import timm
from torch import Tensor, nn
from torch.nn import functional as F

TRUNK = "mobilenetv4_conv_small.e2400_r224_in1k"
KINDS = ("malignant", "epithelial", "inflammatory", "spindle")
EMBEDDING = 12


def conv(inputs: int, outputs: int, size: int = 3) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def doubled(maps: Tensor) -> Tensor:
    return F.interpolate(maps, scale_factor=2.0, mode="nearest")


class TissueNetwork(nn.Module):
    """Takes RGB in 0..255, (N, 3, H, W) with H and W multiples of 32.

    The trunk has no global pooling, so an answer depends only on nearby tissue: tiles agree,
    and the rest of a field cannot talk a cell into being normal.
    """

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.trunk = timm.create_model(TRUNK, pretrained=pretrained, features_only=True)
        self.from16 = conv(96, 64, 1)
        self.from8 = conv(64, 64, 1)
        self.at8 = conv(64, 64)
        self.to4, self.from4 = conv(64, 32, 1), conv(32, 32, 1)
        self.at4 = nn.Sequential(conv(32, 32), conv(32, 32))
        self.to2 = conv(32, 16, 1)
        self.from2 = conv(32, 16, 1)
        self.at2 = conv(16, 16)
        self.outlines = nn.Sequential(nn.Conv2d(16, 8, 3, padding=1), nn.PixelShuffle(2))
        self.surroundings = nn.Sequential(conv(96, 64, 1), conv(64, 32))
        self.near, self.own = conv(64, 32, 1), conv(32, 32, 1)
        self.embedding = nn.Sequential(conv(32, 32, 1), nn.Conv2d(32, EMBEDDING, 1))
        self.kinds = nn.Conv2d(EMBEDDING, len(KINDS), 1)
        self.growth = nn.Sequential(nn.Dropout2d(0.3), nn.Conv2d(960, 1, 1))

    def stages(self, rgb: Tensor) -> list[Tensor]:
        """The trunk's features at strides 2 to 32."""
        return list(self.trunk((rgb - 160.0) / 64.0))

    def forward(self, rgb: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        return self.heads(self.stages(rgb))

    def heads(self, stages: list[Tensor]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Logits of (nucleus, depth inside it) per pixel; kind logits and their embedding at
        stride 4; the logit of squamous against glandular growth at stride 32."""
        by2, by4, by8, by16, by32 = stages
        at8 = self.at8(doubled(self.from16(by16)) + self.from8(by8))
        at4 = self.at4(doubled(self.to4(at8)) + self.from4(by4))
        at2 = self.at2(doubled(self.to2(at4)) + self.from2(by2))
        around = doubled(self.surroundings(by16)) + self.near(at8)
        embedding = self.embedding(doubled(around) + self.own(at4))
        return self.outlines(at2), self.kinds(embedding), embedding, self.growth(by32)

"""The networks that measure a picture. Editing never sees any of them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..imageops.filters import resized
from ..labels import MASK_SIDE
from ..models.precision import has_fast_bfloat16, without_batch_norms
from ..models.synthesis import mask_of
from ..models.trained import file_of, own_or_shipped
from ..models.weight_files import Network, load_network, place
from ..nets.age import chip_of
from ..nets.judge import AGE_GRID, ATTRIBUTES, JUDGE_GRID, AgeAppraiser, Appraiser, Judge
from ..nets.layers import from_bytes
from ..train.attributes import describe_face
from ..train.pretrained import Dino
from .inception import Inception
from .lpips import LPIPS
from .recognisers import load_published, load_recogniser

PATCH_GRID = 32


class Reading(NamedTuple):
    pixels: np.ndarray  # 512 px
    mask: np.ndarray
    features: np.ndarray  # for the Fréchet distance
    perceptual: list[Tensor]
    identity: Tensor | None
    attributes: dict[str, float]  # each one's log odds


class Panel:
    def __init__(
        self,
        device: torch.device,
        weights: Path | None = None,
        identity: Path | None = None,
        inception: Path | None = None,
    ) -> None:
        def load(kind: type[Network]) -> Network:
            network = load_network(kind, own_or_shipped(weights, file_of(kind)))
            return place(without_batch_norms(network), device)

        self._device, self._fast = device, has_fast_bfloat16(device)
        self._judge, self._appraiser = load(Judge), load(Appraiser)
        self._age = load(AgeAppraiser)
        self._dino = Dino().eval().to(device, torch.bfloat16 if self._fast else torch.float32)
        self._lpips = place(LPIPS(weights), device)
        self._inception = load_published(Inception(), inception).to(device) if inception else None
        name, self._recognise = "not measured: name a recogniser with --identity", None
        if identity:
            name, self._recognise = load_recogniser(identity, device)
        self.networks = {
            "Masks": "the judge, a parser trained apart from everything that edits",
            "LPIPS": "VGG-16 with LPIPS 0.1's linear layers, at 256 px",
            "Identity": name,
            "Fréchet": "Inception-v3 (FID)"
            if inception
            else "DINOv2-small (a stand-in for Inception)",
            "Age, gender, beard, make-up": "model-labelled by a probe on DINOv2-small",
        }

    @torch.no_grad()
    def parse(self, crop: np.ndarray) -> np.ndarray:
        with self._precision():
            return self._parse(self._picture(resized(crop, MASK_SIDE)))

    @torch.no_grad()
    def read(self, crop: np.ndarray, perceptual: bool = True) -> Reading:
        pixels = resized(crop, MASK_SIDE)
        picture = self._picture(pixels)
        with self._precision():
            mask, taps = self._parse(picture), self._lpips.features(picture) if perceptual else []
            face = describe_face(self._dino, picture, grey=False)
        features = self._inception(picture) if self._inception else face[:, : Dino.WIDTH]
        identity = self._recognise(picture)[0] if self._recognise else None
        attributes = dict(zip(ATTRIBUTES, self._appraiser(face)[0].tolist(), strict=True))
        return Reading(pixels, mask, features[0].cpu().numpy(), taps, identity, attributes)

    @torch.no_grad()
    def distances(self, first: Reading, second: Reading) -> dict[str, float]:
        distances = {"LPIPS": float(self._lpips(first.perceptual, second.perceptual))}
        if first.identity is not None and second.identity is not None:
            distances["identity distance"] = max(0.0, 1 - float(first.identity @ second.identity))
        return distances

    @torch.no_grad()
    def similarity(self, first: np.ndarray, second: np.ndarray) -> float:
        """Of two crops' identities; not a number without a recogniser."""
        if self._recognise is None:
            return float("nan")
        one, other = (
            self._recognise(self._picture(resized(x, MASK_SIDE)))[0] for x in (first, second)
        )
        return float(one @ other)

    @torch.no_grad()
    def years(self, crop: np.ndarray) -> float:
        chip = chip_of(self._picture(resized(crop, MASK_SIDE)), 14 * AGE_GRID)
        with self._precision():
            summary = self._dino.summary(torch.cat([chip, chip.flip(3)]), AGE_GRID)
        return float(self._age(summary).mean())

    @torch.no_grad()
    def patches(self, crop: np.ndarray) -> Tensor:
        """Unit vectors that describe each cell of a grid, by rows."""
        with self._precision():
            features = self._dino.two_depths(
                self._picture(resized(crop, 14 * PATCH_GRID)), PATCH_GRID
            )
        return F.normalize(features[0].float().flatten(1).T).cpu()

    def _picture(self, pixels: np.ndarray) -> Tensor:
        return from_bytes(torch.tensor(pixels[None], device=self._device))

    def _precision(self) -> torch.autocast:
        return torch.autocast(self._device.type, torch.bfloat16, enabled=self._fast)

    def _parse(self, picture: Tensor) -> np.ndarray:
        logits = self._judge(picture, self._dino.two_depths(picture, JUDGE_GRID))
        return mask_of(logits.float(), MASK_SIDE)

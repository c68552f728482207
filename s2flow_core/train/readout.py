"""The readout stage: it learns what the full generator and the parser would have said."""

import torch
import torch.nn.functional as F

from ..labels import MASK_SIDE
from ..nets.layers import labels_of, resize
from ..nets.parser import Parser
from ..nets.readout import PICTURE_SIDE, Readout
from .latents import sample_around_w
from .logger import Losses
from .loop import Step, optimise
from .pretrained import Perceptual
from .run import Run


def train_readout(run: Run) -> None:
    generator, parser, perceptual = run.generator, run.load(Parser), run.place(Perceptual())
    readout = run.place(Readout())

    def losses(step: Step) -> Losses:
        latent = sample_around_w(generator, step.batch)
        with run.mixed_precision():
            with torch.no_grad():
                features = generator.features(latent)
                picture = resize(generator.finish(features, latent), MASK_SIDE).clamp(-1, 1)
                probabilities = parser(picture).float().softmax(dim=1)
                target = resize(picture, PICTURE_SIDE).float()
            sketch = readout.sketch(generator, latent, features)
            seen_distance = perceptual(sketch.picture, target)
        step.sheet = [
            target,
            sketch.picture,
            probabilities.argmax(dim=1).byte(),
            labels_of(sketch.logits, 128),
        ]
        # Eyes, brows and lips are few pixels, but they are what people edit.
        rarity = probabilities.mean(dim=(0, 2, 3), keepdim=True).clamp(min=1e-3) ** -0.5
        weight = (probabilities * rarity).sum(dim=1)
        divergence = F.kl_div(
            sketch.logits.log_softmax(dim=1), probabilities, reduction="none"
        ).sum(dim=1)
        return {
            "labels": 2 * (weight * divergence).mean() / weight.mean(),
            "pixels": 4 * F.l1_loss(sketch.picture, target),
            "perceptual": 0.5 * seen_distance,
        }

    optimiser = torch.optim.AdamW(readout.parameters(), 5e-3, (0.9, 0.98), fused=True)
    optimise(run, "readout", readout, optimiser, losses, run.preset.readout)
    run.save(readout)

"""The encoder stage: reconstruct photos through the readout while staying near W, as e4e does."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..labels import MASK_SIDE
from ..nets.encoder import ENCODER_SIDE, Encoder
from ..nets.latent import as_rows
from ..nets.layers import from_bytes, resize
from ..nets.parser import Parser
from ..nets.readout import LABEL_SIDE, Readout
from .augment import chance, degrade, recolour
from .data import Photos, list_photos
from .latents import sample_w
from .logger import Losses
from .loop import Step, optimise
from .pretrained import Perceptual, start_from_imagenet
from .run import Run
from .streams import Stream

_FACE_BOX = (..., slice(88, 216), slice(64, 192))
_MICRO_BATCH = 32


def train_encoder(run: Run) -> None:
    generator, readout, parser = run.generator, run.load(Readout), run.load(Parser)
    perceptual = run.place(Perceptual())
    encoder = Encoder()
    start_from_imagenet(encoder.trunk)
    encoder = run.place(encoder)
    photos = None
    if run.photos:
        photos = Stream(run, "photos", Photos(list_photos(run.photos), ENCODER_SIDE))
    else:
        print("encoder: no --photos folder, so it learns from generated faces alone.")
    importance = generator.deviations / generator.deviations.mean()

    @run.compiled
    def judge(whitened: Tensor, target: Tensor, logits: Tensor) -> Losses:
        latent = generator.unwhiten(whitened)
        with run.mixed_precision():
            sketch = readout.sketch(generator, latent)
            whole = perceptual(resize(sketch.picture, LABEL_SIDE), resize(target, LABEL_SIDE))
            face = perceptual(sketch.picture[_FACE_BOX], target[_FACE_BOX])
        return {
            "pixels": 2 * F.l1_loss(sketch.picture, target),
            "perceptual": whole + face,
            "labels": F.cross_entropy(sketch.logits, logits.float().softmax(dim=1)),
        }

    def losses(step: Step) -> Losses:
        generated = step.batch // 2 if photos else step.batch
        w = sample_w(generator, generated)
        with torch.no_grad(), run.mixed_precision():
            logits, target, _ = readout.sketch(generator, as_rows(w))
            if photos and not step.validating:
                real = from_bytes(*photos.batch(step.number, step.batch - generated))
                real = recolour(real.flip(-1).where(chance(real, 0.5), real), strength=0.5)
                logits = torch.cat([logits, parser(resize(real, MASK_SIDE))])
                target = torch.cat([target, real])
        with run.mixed_precision():
            whitened = encoder(degrade(target))
        if step.validating:
            step.sheet = [target, readout.sketch(generator, generator.unwhiten(whitened)).picture]
        base = whitened[:, :1]
        return judge(whitened, target, logits) | {
            "latent": (importance * (base[:generated, 0] - generator.whiten(w)).square()).mean(),
            "offsets": (importance * (whitened - base).square()).mean(),
            "prior": 0.3 * (importance * base[generated:].square()).sum() / base.numel(),
        }

    optimiser = torch.optim.AdamW(encoder.parameters(), 1.5e-3, weight_decay=0.03, fused=True)
    optimise(
        run, "encoder", encoder, optimiser, losses, run.preset.encoder, micro_batch=_MICRO_BATCH
    )
    run.save(encoder)

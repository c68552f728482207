"""The flow stage: a conditional Gaussian, then the paper's four losses on its curriculum."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from ..models.stacks import Stack
from ..nets.embedder import EMBEDDER_SIDE
from ..nets.encoder import ENCODER_SIDE
from ..nets.flow import Flow
from ..nets.latent import LATENT_SIZE, ROWS, SHAPE_ROWS, Generator, as_rows
from ..nets.layers import from_bytes, labels_of, resize
from ..nets.readout import LABEL_SIDE
from ..render.objective import EditObjective
from . import strokes
from .augment import chance, recolour, uniform
from .curriculum import FAR_SWAPS_FROM, NEAR_SWAPS_FROM, donors_within
from .data import Photos, list_photos
from .dataset import GeneratedFaces, load_dataset
from .latents import sample_w
from .logger import Losses
from .loop import Step, optimise
from .pretrained import Perceptual
from .run import Run
from .streams import Stream
from .swaps import Donors

GAUSSIAN_FILE = "flow-gaussian.safetensors"

_EMBEDDER_TIME_SHARE = 0.06
_TRAINING_SOLVER_STEPS = 2
_KINDS_PER_BATCH = 8
_MICRO_BATCH = {"compact": 32, "stylegan2": 2}


def train_flow(run: Run) -> None:
    stack, perceptual = run.load_stack(), run.place(Perceptual())
    generator = stack.generator
    faces = load_dataset(run)
    if run.fine_tune:
        flow, head_start = run.load(Flow).requires_grad_(True), FAR_SWAPS_FROM
    else:
        flow, head_start = run.place(Flow(run.preset.code_size, run.preset.hidden_layers)), 0
        _start_from_gaussian(run, generator, flow, faces)
        run.save(flow, run.work / GAUSSIAN_FILE)
    donors = Donors(run, faces)
    # Real faces lie where sampling seldom goes, and they are what people edit.
    photos = run.photos and Stream(run, "photos", Photos(list_photos(run.photos), ENCODER_SIDE))

    @run.compiled
    def look_at(latent: Tensor) -> tuple[Tensor, Tensor]:
        with torch.no_grad(), run.mixed_precision():
            sketch = stack.sketch(latent)
        return labels_of(sketch.logits, EMBEDDER_SIDE), resize(sketch.picture, LABEL_SIDE)

    @run.compiled
    def judge(latent: Tensor, masks: Tensor, edited: Tensor, picture: Tensor) -> Losses:
        objective = EditObjective(masks, edited, picture)
        with run.mixed_precision():
            sketch = stack.sketch(latent)
            outside = picture.lerp(resize(sketch.picture, LABEL_SIDE), objective.away)
            seen_distance = perceptual(outside, picture)
        return objective(sketch) | {"perceptual": 2 * seen_distance}

    def losses(step: Step) -> Losses:
        progress, batch = step.progress + head_start, step.batch
        latent = as_rows(sample_w(generator, batch)).clone()  # fresh each step: nothing to overfit
        sampled = torch.ones(batch, device=run.device)
        if photos and not step.validating:
            latent[::3] = _like_fitted(run, stack, *photos.batch(step.number, len(latent[::3])))
            sampled[::3] = 0
        w = stack.flow_row(latent)
        masks, picture = look_at(latent)
        edited = _edit(masks, donors, progress)
        with run.mixed_precision():
            code, edited_code = flow.embedder(torch.cat([masks, edited])).chunk(2)
        style, negative_log_likelihood = flow.encode_with_likelihood(
            w, code, _TRAINING_SOLVER_STEPS
        )
        result = {"likelihood": (negative_log_likelihood * sampled).sum() / sampled.sum()}
        if progress < NEAR_SWAPS_FROM:
            return result

        edited_w = flow.decode(style, edited_code, _TRAINING_SOLVER_STEPS)
        # Far from W the readout can be fooled, and the generator's faces fall apart.
        result["stride"] = 0.3 * (generator.whiten(edited_w) - generator.whiten(w)).square().mean()
        moved = latent + (edited_w - w)[:, None]
        if step.validating:
            step.sheet = [picture, masks, edited, *look_at(moved)]
        return result | judge(moved, masks, edited, picture)

    optimiser = torch.optim.AdamW(flow.parameters(), 5e-4, (0.9, 0.98), fused=True)
    time_share = 1 if run.fine_tune else 1 - _EMBEDDER_TIME_SHARE
    optimise(
        run,
        "flow",
        flow,
        optimiser,
        losses,
        run.preset.flow,
        time_share=time_share,
        micro_batch=_MICRO_BATCH[run.models],
    )
    run.save(flow)


@torch.no_grad()
def _like_fitted(run: Run, stack: Stack, photos: Tensor) -> Tensor:
    """Fitting moves on from the encoder's guess, in all rows together and in each apart."""
    picture = from_bytes(photos)
    picture = recolour(picture.flip(-1), strength=0.7).where(chance(picture, 0.5), picture)
    with run.mixed_precision():
        guess = stack.guess(picture)
    guess = stack.generator.whiten(guess.float())
    rows = torch.arange(ROWS, device=guess.device).clamp(max=SHAPE_ROWS)
    drift = torch.randn_like(guess[:, :1]) + torch.randn_like(guess)[:, rows]
    return stack.generator.unwhiten(guess + uniform(guess, 0.1, 0.4) * drift)


def _edit(masks: Tensor, donors: Donors, progress: float) -> Tensor:
    donors.nearest = donors_within(progress)
    kinds: dict[Callable[[Tensor], Tensor], float] = {
        donors.mouth: 3,
        donors.glasses: 2.5,
        donors.hair: 2,
        donors.brows: 1.5,
        donors.nose: 1.5,
        donors.eyes: 1,
        donors.everything: 1,
        donors.hat: 0.3,
    }
    if progress >= FAR_SWAPS_FROM:
        kinds |= {
            strokes.smile: 3,
            strokes.brows: 2.5,
            strokes.glasses: 2.5,
            strokes.fringe: 2,
            strokes.more_hair: 1,
            strokes.less_hair: 1,
            strokes.push: 1,
        }
    drawn = torch.multinomial(torch.tensor(list(kinds.values())), _KINDS_PER_BATCH + 1, True)
    *firsts, second = (list(kinds)[index] for index in drawn)
    parts = masks.chunk(_KINDS_PER_BATCH)
    edited = torch.cat([kind(part) for kind, part in zip(firsts, parts, strict=False)])
    edited[::5] = second(edited[::5])  # people make several changes at once
    return edited


def _start_from_gaussian(run: Run, generator: Generator, flow: Flow, faces: GeneratedFaces) -> None:
    """Teach the embedder to predict w, then solve for the Gaussian on faces it has not seen."""
    code_size, (seen, unseen) = run.preset.code_size, faces.split(0.75)
    training, held_out = Stream(run, "faces", seen), Stream(run, "unseen faces", unseen)
    importance = generator.deviations / generator.deviations.mean()
    predictor = run.place(nn.Sequential(flow.embedder, nn.Linear(code_size, LATENT_SIZE)))

    def losses(step: Step) -> Losses:
        w, masks = (held_out if step.validating else training).batch(step.number, step.batch)
        with run.mixed_precision():
            predicted = predictor(masks).float()
        return {"error": 10 * (importance * (predicted - generator.whiten(w)).square()).mean()}

    optimiser = torch.optim.AdamW(predictor.parameters(), 1e-3, weight_decay=0.05, fused=True)
    optimise(
        run,
        "flow-embedder",
        predictor,
        optimiser,
        losses,
        run.preset.embedder,
        time_share=_EMBEDDER_TIME_SHARE,
    )
    with torch.no_grad():
        pairs = [(w, flow.embedder(masks)) for w, masks in run.each_batch(unseen, "embedding")]
        w, codes = map(torch.cat, zip(*pairs, strict=True))
        centre, scale = codes.mean(dim=0), codes.std()
        flow.embedder.to_code.bias.sub_(centre).div_(scale)
        flow.embedder.to_code.weight.div_(scale)
        x, y = ((codes - centre) / scale).double(), generator.whiten(w).double()
        ridge = 0.02 * len(x) * torch.eye(code_size, device=x.device)
        slope = torch.linalg.solve(x.T @ x + ridge, x.T @ y)
        # A little of W's own covariance keeps a small dataset's estimate invertible.
        floor = 0.02 * torch.eye(LATENT_SIZE, device=x.device)
        spread = torch.linalg.cholesky((y - x @ slope).T.cov() + floor, upper=True)
        flow.mean_w.copy_(generator.mean_w)
        flow.set_spread(generator.offset(spread.float()))
        flow.expected.weight.copy_((slope @ spread.inverse()).T)
        flow.expected.bias.zero_()

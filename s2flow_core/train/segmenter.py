"""The segmenter stage. A probe on DINOv2 fills in what the labels leave open, and the parser is
fine-tuned on collages of the result."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from ..labels import Region
from ..models.synthesis import mask_of
from ..nets.detector import Detector
from ..nets.layers import from_bytes, resize
from ..nets.parser import Parser
from ..nets.segmenter import Segmenter, by_region
from ..photo.face import Face
from ..photo.locate import find_faces
from .augment import degrade, recolour, relight
from .collages import Collages
from .logger import Losses
from .loop import Step, optimise
from .occluders import Occluders
from .partial_labels import PERSON, as_neighbour, bits, cross_entropy, unpacked
from .pretrained import Dino
from .run import Run
from .scenes import Scene, hair_scenes, labelled_scenes, unlabelled_scenes
from .streams import Stream

_SHARES = {"labelled": 0.27, "hair": 0.33, "unaligned": 0.29, "covered": 0.11}
_GRID, _SIDE = 22, 352  # of what the probe sees
_PATCHES = 160  # that the probe learns from in each photo
_LIKELY = 0.12

Source = Callable[[], Iterator[Scene]]


def train_segmenter(run: Run) -> None:
    parser, occluders = run.load(Parser), Occluders(run.occluders)
    folder, sources = run.work / "segmenter-scenes", _sources(run, parser)
    run.make_once(folder / "whole", lambda: _label(run, parser, sources, occluders, folder))
    scenes = [(_SHARES[name], sorted(folder.glob(f"{name}-*.npz"))) for name in sources]
    collages = Stream(run, "collages", Collages(scenes, occluders))

    if run.fine_tune:
        segmenter = run.load_apart(Segmenter).requires_grad_()
    else:
        segmenter = run.place(Segmenter())
        learned = {k: v for k, v in parser.state_dict().items() if not k.startswith("classify")}
        segmenter.body.load_state_dict(learned, strict=False)
    trunk = segmenter.body.trunk
    for early in (trunk.conv1, trunk.bn1, trunk.layer1):  # which know edges well enough
        early.requires_grad_(False)

    def losses_at(step: Step) -> Losses:
        pixels, where, allowed = collages.batch(step.number, step.batch)
        picture = degrade(relight(recolour(from_bytes(pixels))))
        with run.mixed_precision():
            logits = segmenter(picture, where + 0.02 * torch.randn_like(where[..., :1, :1]))
        allowed = allowed[:, ::2, ::2] | allowed[:, 1::2, 1::2]
        may_be = unpacked(allowed)
        probabilities, must_be = logits.softmax(dim=1), may_be & (may_be.sum(1, keepdim=True) == 1)
        hit, wrong, wanted = (
            x.sum(dim=(0, 2, 3))
            for x in (probabilities * must_be, probabilities * ~may_be, must_be)
        )
        dice = (2 * hit + 500) / (hit + wrong + wanted + 500)
        return {"labels": cross_entropy(logits, allowed).mean(), "dice": 1 - dice.mean()}

    weights = [each for each in segmenter.parameters() if each.requires_grad]
    optimiser = torch.optim.AdamW(
        weights, 5e-4 if run.fine_tune else 1.5e-3, weight_decay=0.03, fused=True
    )
    optimise(
        run, "segmenter", segmenter, optimiser, losses_at, run.preset.segmenter, validate=False
    )
    run.save(segmenter)


def _sources(run: Run, parser: Parser) -> dict[str, Source]:
    assert run.labelled and run.hair
    detector = run.load_apart(Detector)

    def parse(crop: np.ndarray) -> np.ndarray:
        return mask_of(parser(_picture(run, crop)), len(crop))

    def faces_in(pixels: np.ndarray) -> list[Face]:
        return find_faces(pixels, detector.maps_of, parse)

    sources: dict[str, Source] = {
        "labelled": partial(labelled_scenes, run.labelled),
        "hair": partial(hair_scenes, run.hair, faces_in),
    }
    if run.unaligned:
        sources["unaligned"] = partial(unlabelled_scenes, run.unaligned, faces_in)
    if run.covered:
        sources["covered"] = partial(unlabelled_scenes, run.covered, faces_in, covered=True)
    return sources


def _picture(run: Run, pixels: np.ndarray) -> Tensor:
    return from_bytes(torch.tensor(pixels[None], device=run.device))


def _whole(scene: Scene) -> Face:
    """The square around the photo, or around as much of it as hair could reach."""
    face, size = scene.face, np.array(scene.pixels.shape[1::-1])
    side = min(size.max(), 2.8 * face.side)
    spare = np.maximum(size - side, 0) / 2
    x, y = np.clip(
        [face.centre.real, face.centre.imag + side / 6], size / 2 - spare, size / 2 + spare
    )
    return Face(complex(x - 0.5, y - 0.5), side / 2)


@torch.no_grad()
def _label(
    run: Run, parser: Parser, sources: dict[str, Source], occluders: Occluders, folder: Path
) -> None:
    dino = run.place(Dino())

    def features(pixels: np.ndarray) -> Tensor:
        with run.mixed_precision():
            return dino.two_depths(_picture(run, pixels), _GRID).half()

    probe = _probe(run, features, sources, occluders)
    folder.mkdir(exist_ok=True)
    for name, source in sources.items():
        for index, scene in enumerate(tqdm(source(), f"labelling {name}", mininterval=1)):
            if (path := folder / f"{name}-{index}.npz").exists():
                continue
            scene = scene.shrunk()
            window, size = _whole(scene), scene.pixels.shape[1::-1]
            logits = probe(features(scene.seen_through(window, _SIDE).pixels).float())
            likely = _placed(resize(logits, _SIDE).softmax(dim=1), window, size)
            if name in ("unaligned", "covered"):  # the parser draws finer edges
                with run.mixed_precision():
                    parsed = parser(_picture(run, scene.face.crop(scene.pixels, 384)))
                fine = _placed(by_region(parsed.softmax(dim=1)), scene.face, size)
                fine = np.dstack([fine, fine[..., [Region.BACKGROUND] * 2]])
                likely *= np.where(fine.any(axis=2, keepdims=True), fine + 0.08, 1)
            _completed(scene, likely).save(path)
    (folder / "whole").touch()


def _probe(
    run: Run,
    features: Callable[[np.ndarray], Tensor],
    sources: dict[str, Source],
    occluders: Occluders,
) -> nn.Module:
    rng, patches, wanted = np.random.default_rng(run.seed), [], []
    for name in sorted(sources.keys() - {"unaligned"}):
        count = int(run.preset.probe_photos * _SHARES[name])
        # Figaro1k is sorted by hairstyle.
        chosen = islice(sources[name](), 0, 2 * count, 2) if name == "hair" else sources[name]()
        for scene in tqdm(islice(chosen, count + 1), f"probing {name}", mininterval=1):
            scene = scene.shrunk()
            scene = scene.seen_through(_whole(scene), _SIDE)
            scene = occluders.pasted(scene, rng) if rng.random() < 0.3 else scene
            kept, half = torch.randperm(_GRID**2)[:_PATCHES], _SIDE // _GRID // 2
            patches.append(features(scene.pixels)[0].flatten(1).T[kept])
            wanted.append(
                torch.tensor(scene.allowed[half :: 2 * half, half :: 2 * half]).flatten()[kept]
            )
    inputs, allowed = torch.cat(patches)[..., None, None], torch.cat(wanted).to(run.device)
    probe = nn.Sequential(nn.Conv2d(2 * Dino.WIDTH, 192, 1), nn.GELU(), nn.Conv2d(192, 8, 1))
    optimiser = torch.optim.AdamW(probe.to(run.device).parameters(), 2e-3, weight_decay=0.1)
    steps = 1 + len(inputs) // 100
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 2e-3 * (1 - step / steps)
        batch = torch.randint(len(inputs), (512,))
        with torch.enable_grad():
            logits = probe(nn.functional.dropout(inputs[batch].float(), 0.2))[..., 0, 0]
            # No label says where a neighbour is, so it must not become a way out.
            loss = cross_entropy(logits, allowed[batch] & int(~bits(Region.NEIGHBOUR))).mean()
            optimiser.zero_grad()
            loss.backward()
        optimiser.step()
    return probe


def _placed(probabilities: Tensor, frame: Face, size: tuple[int, int]) -> np.ndarray:
    """At the photo's pixels, and zero outside the frame."""
    maps, matrix = probabilities[0].cpu().numpy(), frame.matrix(probabilities.shape[-1])
    return np.dstack([cv2.warpAffine(np.ascontiguousarray(each), matrix, size) for each in maps])


def _completed(scene: Scene, likely: np.ndarray) -> Scene:
    """Of the regions that its labels allow, those that are likely."""
    known = np.unpackbits(scene.allowed[..., None], axis=2, bitorder="little")
    unlabelled_thing = (scene.allowed == bits(Region.BACKGROUND)) & (likely[..., 0] < 0.3)
    likely = likely * known
    likely = likely >= _LIKELY * likely.sum(axis=2, keepdims=True)
    allowed = np.packbits(likely, axis=2, bitorder="little")[..., 0] & scene.allowed
    # CelebAMask-HQ counts hands and other people as background.
    allowed[unlabelled_thing] |= bits(Region.OCCLUDER, Region.NEIGHBOUR)

    y, x = np.indices(allowed.shape, np.float32, sparse=True)
    own, *others = (
        np.abs(x + 1j * y - face.centre - 0.15j * face.side) / face.side
        for face in (scene.face, *scene.others)
    )
    other = np.minimum.reduce([*others, own + 99])
    stray_face = (allowed & bits(Region.FACE) > 0) & (own > 0.6)
    allowed[stray_face] |= bits(Region.NEIGHBOUR, Region.OCCLUDER, Region.NECK)
    allowed[(allowed & PERSON > 0) & (other < 1.6 * own)] |= bits(Region.NEIGHBOUR)
    return scene._replace(allowed=np.where(own > 1.6 * other, as_neighbour(allowed), allowed))

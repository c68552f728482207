"""Whether the mask covers all of one person's hair, and edits leave all else alone."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from statistics import fmean, median

import cv2
import numpy as np

from ..document.edit import Edit
from ..editor import Editor
from ..errors import EditError
from ..imageops.morphology import erode
from ..inversion.encode import parse_face
from ..labels import MASK_SIDE, Label, Region
from ..masks.wide import placed
from ..photo.face import Face
from ..photo.photo import Photo
from ..train.occluders import Occluders
from ..train.partial_labels import bits
from ..train.scenes import Scene, hair_photos, labelled_scenes
from .report import Row

_EVERYTHING = Edit(style={"age": 1, "beard": 1, "makeup": 1, "hair-red": 1})
_FACE = Face.filling(MASK_SIDE)
_BORDER = 4
_OWN_HAIR = 0.05  # of what lies above a face's eyes


def measure_hair_masks(editor: Editor, folder: Path) -> list[Row]:
    overlaps = []
    for pixels, hair in hair_photos(folder):
        # Many of the marked heads are turned away, and a face in the photo is then a bystander's.
        faces = editor.find_faces(photo := Photo(pixels))
        shares = [face.crop_labels(hair.view(np.uint8), 64)[:32, 16:48].mean() for face in faces]
        if max(shares, default=0) < _OWN_HAIR:
            continue
        parsed = editor.parse(photo, 1 + int(np.argmax(shares)), faces)
        wide, square = (
            placed(mask, parsed.face, parsed.photo.size) == Label.HAIR
            for mask in (parsed.wide_mask, editor.models.parse(parsed.crop[::2, ::2]))
        )
        overlaps.append([(x & hair).sum() / max(1, (x | hair).sum()) for x in (wide, square)])
    names = "the wide mask", "the parser, in the crop"
    return [
        {"mask": name, "photos": len(each), "mean IoU": fmean(each), "median": median(each)}
        for name, each in zip(names, zip(*overlaps, strict=True), strict=False)
    ]


def measure_intruders(
    editor: Editor, labelled: Path, occluders: Path | None, count: int, seed: int
) -> list[Row]:
    """The share of their pixels that a preview changes, with several sliders at their ends."""
    rng, scenes = np.random.default_rng(seed), list(islice(labelled_scenes(labelled), count))
    kinds = {"neighbours": _with_neighbours(scenes, rng)}
    if occluders:
        pasted = map(Occluders(occluders).cut_out_pasted, scenes, [rng] * len(scenes))
        kinds["occluders"] = ((x, x.allowed == bits(Region.OCCLUDER)) for x in pasted)
    rows: list[Row] = []
    for name, cases in kinds.items():
        counts = np.array([_changed(editor, scene, theirs) for scene, theirs in cases])
        changed, total = counts[counts[:, 1] > 0].T
        row: Row = {"on": name, "photos": len(total), "changed": changed.sum() / total.sum()}
        rows.append(row | {"photos with none": int((changed == 0).sum())})
    return rows


def measure_refusals(editor: Editor, labelled: Path) -> list[Row]:
    faces = (parse_face(editor.models, Photo(x.pixels), _FACE) for x in labelled_scenes(labelled))
    refused = [bool(face.obstacle()) for face in faces]
    return [{"photos": len(refused), "turned or covered too far": sum(refused)}]


def _changed(editor: Editor, scene: Scene, theirs: np.ndarray) -> tuple[int, int]:
    parsed = parse_face(editor.models, Photo(scene.pixels), _FACE, others=scene.others)
    portrait = editor.guess(parsed)
    try:
        before, after = (editor.render(portrait, x, "preview") for x in (Edit(), _EVERYTHING))
    except EditError:
        return 0, 0
    theirs = theirs[:, :MASK_SIDE]
    return int((before != after).any(axis=2)[theirs].sum()), int(theirs.sum())


def _with_neighbours(
    scenes: Sequence[Scene], rng: np.random.Generator
) -> Iterator[tuple[Scene, np.ndarray]]:
    """Each with the next one cut out by its annotators' mask, and laid cheek to cheek."""
    for scene, other in pairwise(scenes):
        shift = int(rng.integers(250, 330))
        pixels = cv2.copyMakeBorder(scene.pixels, 0, 0, 0, shift, cv2.BORDER_REPLICATE)
        theirs = np.pad(other.allowed != bits(Region.BACKGROUND), ((0, 0), (shift, 0)))
        pixels[theirs] = np.pad(other.pixels, ((0, 0), (shift, 0), (0, 0)))[theirs]
        beside = Scene(pixels, scene.allowed, _FACE, (Face(_FACE.centre + shift, _FACE.reach),))
        yield beside, erode(theirs, _BORDER)

"""The change that strokes made on one face, made on another. Masks are the crop's unless wide."""

import numpy as np

from ..imageops.morphology import box_around, connected_to, convex_hull, dilate, nearest_of
from ..labels import EYES, FACE, LIPS_AND_MOUTH, SURROUNDINGS, Label, among
from .completion import complete
from .eyes import is_shut, with_eyes_opened
from .hair_transfer import with_hair_change
from .mouth import Mouth
from .outline_change import box_to_box, mapped, offset_alike, reshaped_alike
from .parts import CHEEKS, TABLE, moved_outline, split_by_part
from .shaping import EYE_LINE, cheeks_of, with_part_of, without
from .wide import CROP, in_crop

_SPECK = 30  # pixels
_REMNANT = 0.2  # of something worn: with less left, it was meant to go
_UNLIKE = 3  # times the area: one of the two is then mostly hidden
_PARTED = 6  # pixels between the lips
_USUAL_MOUTHS = (96, 164), (-4, 26)  # the range of their width, and of their corners' lift
_BEHIND_THE_JAW = (*SURROUNDINGS, Label.NECK, Label.HAIR)
_LABELS = {part.name: part.labels for part in TABLE}


def transferred(start: np.ndarray, painted: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The target, changed as `start` was. All are wide. Neck and clothes stay as they are."""
    if np.array_equal(start, target):
        return painted
    old, painted, result = in_crop(start), painted.copy(), target.copy()
    painted[CROP.slices] = new = complete(in_crop(painted), old)
    # Hair that gave way to a wider jaw was no haircut, unless it lay on the face.
    jaw = moved_outline(old, new) & (new != Label.GLASSES)
    jaw = connected_to(jaw, jaw & ((old != Label.HAIR) | ~dilate(convex_hull(among(old, FACE)), 2)))
    painted[CROP.slices] = np.where(jaw, old, new)
    crop, shares = in_crop(target), split_by_part(start, painted)
    if jaw.sum() >= _SPECK:
        crop = _with_jaw(old, np.where(jaw, new, old), crop)
    for name, change in _CHANGES.items():
        if name in shares and (share := in_crop(shares[name])).sum() >= _SPECK:
            crop = change(old, np.where(share, new, old), crop, _LABELS[name])
    result[CROP.slices] = crop
    if "hat" in shares or "hair" in shares:
        worn = shares.get("hat", False) | shares.get("hair", False)
        result = with_hair_change(start, np.where(worn, painted, start), result)
    return result


def _with_jaw(old: np.ndarray, new: np.ndarray, target: np.ndarray) -> np.ndarray:
    before, after, own = (among(x, FACE) for x in (old, new, target))
    if not (own[CHEEKS:].any() and before[CHEEKS:].any()):
        return target
    matrix = box_to_box(_lower_face(old), _lower_face(target))
    wanted = offset_alike(mapped(before, matrix), mapped(after, matrix), own)
    wanted[:EYE_LINE] = own[:EYE_LINE]
    result = np.where(wanted & among(target, _BEHIND_THE_JAW), np.uint8(Label.SKIN), target)
    return _vacated(result, ~wanted & (target == Label.SKIN), among(target, _BEHIND_THE_JAW))


def _lower_face(mask: np.ndarray) -> tuple[int, int, int, int]:
    left, right = cheeks_of(mask)
    return EYE_LINE, left, box_around(among(mask, FACE), 0).bottom, right


def _with_features(
    old: np.ndarray, new: np.ndarray, target: np.ndarray, labels: tuple[Label, ...]
) -> np.ndarray:
    """Each eye, brow or ear by itself, or the nose."""
    for label in labels:
        before, after, own = (x == label for x in (old, new, target))
        if np.array_equal(before, after):
            continue
        if label in EYES and is_shut(old, label) and after.sum() > 2 * before.sum():
            target = np.where(with_eyes_opened(target) == label, np.uint8(label), target)
        elif _SPECK < own.sum() < _UNLIKE * before.sum() < _UNLIKE**2 * own.sum():
            wanted = reshaped_alike(before, after, own)
            room = (Label.SKIN, Label.GLASSES) if label in EYES else (Label.SKIN,)
            room = (Label.BACKGROUND, Label.HAIR) if labels == _LABELS["ears"] else room
            target = np.where(wanted & among(target, room), np.uint8(label), target)
            target = _vacated(target, own & ~wanted, among(target, room))
    return target


def _with_mouth(
    old: np.ndarray, new: np.ndarray, target: np.ndarray, _: tuple[Label, ...]
) -> np.ndarray:
    before, after, own = (Mouth.of(x) for x in (old, new, target))
    if not (before and after and own):
        return target
    was, now, has = (np.diff(x.curves.imag, axis=0).clip(0) for x in (before, after, own))
    heights = np.where(now < was, has * (now + 2) / (was + 2), has + now - was)  # lip, gap, lip
    if was[1].max() > _PARTED and now[1].sum() < was[1].sum():
        heights[1] = has[1] * now[1].sum() / was[1].sum()
    else:  # one that is open already has done as much
        heights[1] = (has[1] + now[1] - was[1]).clip(0, np.maximum(has[1], now[1]))
    line = _moved_line(*(x.curves[1] + 0.3j * x.gap for x in (before, after, own)))
    top = line - 1j * (0.3 * heights[1] + heights[0])
    edges = top + 1j * np.cumsum(np.vstack([0 * heights[0], heights]), axis=0)
    drawn = Mouth.through(edges).onto(target)
    # Tracing a mouth shifts its edge a little everywhere, which was not painted.
    moved = dilate(drawn != own.onto(target), 2) & among(target, (Label.SKIN, *LIPS_AND_MOUTH))
    return np.where(moved, drawn, target)


def _moved_line(before: np.ndarray, after: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Where the lips meet. A broad smile has little more to give, and a stern mouth as little."""
    step = after - before
    (wider, higher), measures = _width_and_lift(step), _width_and_lift(own)
    shares = [
        np.clip((ends[int(change > 0)] - measure) / change, 0.25, 1) if change else 1
        for change, measure, ends in zip((wider, higher), measures, _USUAL_MOUTHS, strict=True)
    ]
    return own + shares[0] * step.real + 1j * shares[1] * step.imag


def _width_and_lift(line: np.ndarray) -> tuple[float, float]:
    return (line[-1] - line[0]).real, (line[len(line) // 2] - (line[0] + line[-1]) / 2).imag


def _with_glasses(
    old: np.ndarray, new: np.ndarray, target: np.ndarray, labels: tuple[Label, ...]
) -> np.ndarray:
    before, after, own = (x == Label.GLASSES for x in (old, new, target))
    if after.sum() < _REMNANT * before.sum():
        return without(target, own)
    is_new = before.sum() < _REMNANT * after.sum()
    return with_part_of(target, new, "glasses") if is_new or own.sum() > 10 * _SPECK else target


def _with_jewellery(
    old: np.ndarray, new: np.ndarray, target: np.ndarray, labels: tuple[Label, ...]
) -> np.ndarray:
    """Only taking it off means the same on another person."""
    for label in labels:
        if (new == label).sum() < _REMNANT * (old == label).sum():
            target = _vacated(target, target == label, ~among(target, labels))
    return target


def _vacated(mask: np.ndarray, region: np.ndarray, around: np.ndarray) -> np.ndarray:
    return np.where(region, nearest_of(mask, around), mask) if around.any() else mask


_CHANGES = {
    "ears": _with_features,
    "nose": _with_features,
    "brows": _with_features,
    "mouth": _with_mouth,
    "eyes": _with_features,
    "jewellery": _with_jewellery,
    "glasses": _with_glasses,
}

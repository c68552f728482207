"""Pasting an edit on another face, and a mask file on an edit. It is all done on masks."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from s2flow_core import Edit, Label, Project, pasted
from s2flow_core.document.archive import read_project
from s2flow_core.document.exports import export
from s2flow_core.document.portrait import ParsedFace
from s2flow_core.labels import BROWS, EYES, FACE, LIPS_AND_MOUTH, among
from s2flow_core.masks.files import MaskFile, read_mask
from s2flow_core.masks.posing import posed
from s2flow_core.masks.shaping import without
from s2flow_core.masks.wide import CROP, in_crop, padded
from s2flow_core.photo.face import Face
from s2flow_core.photo.photo import Photo


def face_of(wide):
    photo = Photo(np.zeros((600, 600, 3), np.uint8))
    return ParsedFace(photo, Face(300 + 280j, 170 + 9j), 1, 1, None, wide, np.zeros_like(wide))


def stored_face(format, index=0):
    stored = read_project(Path(__file__).parent / "data" / f"format-{format}.s2flow")
    return face_of(padded(stored.faces[index].parsed[0]))


SOURCE, TARGET = stored_face(4), stored_face(1, 1)


def area(mask, labels):
    return np.count_nonzero(among(mask, labels))


def carried(painted, source=SOURCE, target=TARGET):
    return pasted(Edit(mask=painted), source, target).painted_over(target.wide_mask)


def with_glasses(face):
    mask = cv2.rectangle(face.mask.copy(), (150, 222), (362, 270), [Label.GLASSES], cv2.FILLED)
    return np.where(among(face.mask, EYES), face.mask, mask)


def with_long_hair(face, length):
    wide = face.wide_mask.copy()
    locks = wide[CROP.top + 100 : CROP.top + length, CROP.left + 60 : CROP.right - 60]
    locks[locks == Label.BACKGROUND] = Label.HAIR
    return wide


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ({"jaw": -1}, FACE),
        ({"jaw": 1}, FACE),
        ({"nose": 1}, (Label.NOSE,)),
        ({"eyes": -0.7}, EYES),
    ],
)
def test_a_part_grows_or_shrinks_as_it_did_and_no_other_changes(values, labels):
    painted = posed(SOURCE.mask, values)
    before, after = TARGET.mask, in_crop(carried(painted))
    ours, theirs = (
        area(new, labels) / area(old, labels) - 1
        for old, new in ((before, after), (SOURCE.mask, painted))
    )
    assert 0.5 < ours / theirs < 1.6
    for other in {EYES, BROWS, LIPS_AND_MOUTH} - {labels}:
        assert np.array_equal(among(before, other), among(after, other))


def test_a_smile_widens_the_targets_own_mouth():
    after = in_crop(carried(posed(SOURCE.mask, {"smile": 1})))
    old, new = (among(x, LIPS_AND_MOUTH) for x in (TARGET.mask, after))
    assert new.any(axis=0).sum() > old.any(axis=0).sum() + 2
    assert (old | new)[after != TARGET.mask].all()


def test_glasses_go_on_and_come_off_only_where_there_are_some():
    assert area(carried(with_glasses(SOURCE)), (Label.GLASSES,)) > 7000
    source, target = (face_of(padded(with_glasses(x))) for x in (SOURCE, TARGET))
    bare = without(source.mask, source.mask == Label.GLASSES)
    assert not area(carried(bare, source, target), (Label.GLASSES,))
    left_out = pasted(Edit(mask=bare, off={"paint:glasses"}), source, TARGET)
    assert left_out.mask is None and not left_out.off


def test_a_fringe_leaves_no_gap_and_a_haircut_takes_longer_hair_too():
    fringe = SOURCE.mask.copy()
    fringe[:190][fringe[:190] == Label.SKIN] = Label.HAIR
    after = in_crop(carried(fringe))
    assert not (after[:180, 200:312] == Label.SKIN).any()
    assert np.array_equal(after[205:], TARGET.mask[205:])

    source, target = face_of(with_long_hair(SOURCE, 600)), face_of(with_long_hair(TARGET, 800))
    cut, line = source.wide_mask.copy(), CROP.top + 420
    cut[line:][cut[line:] == Label.HAIR] = Label.BACKGROUND
    after = carried(cut, source, target)
    assert not area(after[line + 40 :], (Label.HAIR,))
    assert np.array_equal(after[: line - 40], target.wide_mask[: line - 40])


def test_the_settings_travel_and_the_target_keeps_its_corrections_and_locks():
    settings = {"style": {"smile": 1}, "colours": {"hair": "#3050b0"}, "off": {"colour:hair"}}
    edit = Edit(**settings, locked=SOURCE.mask, parts={"nose": SOURCE.part("nose")})
    edit = edit.repainted(posed(edit.painted_over(SOURCE.mask), {"eyes": -1}), SOURCE.wide_mask)
    over = Edit(corrected=with_glasses(TARGET), locked=TARGET.mask, style={"age": 1})
    result = pasted(edit, SOURCE, TARGET, over)
    assert result.corrected is over.corrected and result.locked is over.locked
    assert all(getattr(result, x) == getattr(edit, x) for x in (*settings, "parts"))
    shaped, after = result.unpainted(TARGET.mask), result.painted_over(TARGET.mask)
    assert np.array_equal(shaped != after, among(shaped, EYES)) and area(shaped, EYES)
    assert pasted(edit, SOURCE, SOURCE, edit).is_like(edit, SOURCE.wide_mask)


def test_any_scribble_pastes_on_any_mask():
    rng, blank = np.random.default_rng(0), face_of(np.zeros_like(SOURCE.wide_mask))
    for source, target in [(SOURCE, TARGET), (TARGET, SOURCE), (SOURCE, blank), (blank, TARGET)]:
        painted = source.mask.copy()
        for label in rng.permutation(len(Label)).tolist():
            ends = rng.integers(0, 512, (2, 2)).tolist()
            cv2.line(painted, *ends, [label], int(rng.integers(1, 40)))
        after = carried(painted, source, target)
        assert set(np.unique(after)) <= {*np.unique(painted), *np.unique(target.wide_mask)}
        assert area(after, (Label.NOSE,)) <= 3 * area(target.mask, (Label.NOSE,))


def test_a_mask_file_goes_round_with_its_sliders_and_parts_acting_once(tmp_path):
    edit = Edit(style={"smile": 1, "jaw": -1}, parts={"nose": TARGET.part("nose")})
    export(Project.of((SOURCE, edit)), tmp_path / "shaped.png", "mask", None)
    SOURCE.write_mask(tmp_path / "plain.png")
    assert SOURCE.edit_with(read_mask(tmp_path / "shaped.png"), edit) is edit
    for name in ("shaped.png", "plain.png"):
        file = read_mask(tmp_path / name)
        labels = cv2.circle(file.labels.copy(), (300, 215), 10, [Label.HAIR], cv2.FILLED)
        result = SOURCE.edit_with(MaskFile(labels, file.origin), edit)
        before, after = (x.painted_over(SOURCE.mask) for x in (edit, result))
        assert 500 < np.count_nonzero(before != after) < 900
        assert (after[before != after] == Label.HAIR).all()
        assert np.array_equal(
            replace(result, style={}, parts={}).painted_over(SOURCE.mask)[220:], SOURCE.mask[220:]
        )

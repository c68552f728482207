"""The paper's other results, as the docs show them."""

from itertools import combinations

import numpy as np
import pytest

from s2flow_core import Edit, Label
from s2flow_core.evaluate.metrics import confusion_of, mean_iou, skin_lab
from s2flow_core.evaluate.showcase import Showcase
from s2flow_core.imageops.colour import luminance, mean_lab
from s2flow_core.imageops.filters import resized
from s2flow_core.imageops.morphology import erode
from s2flow_core.labels import FACE
from s2flow_core.masks.measures import following, midline_of
from s2flow_core.models.stacks import CompactStack
from s2flow_core.sliders.table import HAIR_COLOURS


@pytest.fixture
def brief_refining(monkeypatch):
    monkeypatch.setattr(CompactStack, "refining_steps", 3)


@pytest.fixture(scope="module")
def showcase(editor):
    return Showcase(editor)


@pytest.fixture
def see(editor):
    def see(portrait, edit):
        pixels = resized(editor.render(portrait, edit), 512)
        return pixels, editor.models.parse(pixels)

    return see


def test_a_mask_and_a_slider_edit_together(brief_refining, showcase, see):
    face, (_, edit, _) = showcase.joint()
    pixels, seen = see(face, edit)
    assert following(face.mask, edit.mask, seen) > 0.75
    hair = mean_lab(pixels, erode(seen == Label.HAIR, 6))
    assert np.linalg.norm(hair - HAIR_COLOURS["hair-red"]) < 10


@pytest.mark.slow
def test_ten_edits_in_a_row_leave_no_drift(brief_refining, showcase, editor):
    face, edits = showcase.sequence()
    first = editor.render(face, edits[0])
    crops = [editor.render(face, edit, "preview") for edit in edits[1:-1]]
    assert len(edits) == 10
    assert not any(np.array_equal(a, b) for a, b in combinations(crops, 2))
    assert np.array_equal(editor.render(face, edits[-1]), face.crop)
    assert np.array_equal(editor.render(face, Edit(edits[0].mask)), first)


def test_eyes_moved_aside_glance_that_way(showcase, see):
    face, (left, right, *_) = showcase.parts()
    eye = face.mask == Label.LEFT_EYE

    def iris(edit):
        pixels, _ = see(face, edit)
        assert np.array_equal(pixels[300:], resized(face.crop, 512)[300:])
        return np.average(np.nonzero(eye)[1], weights=(255.0 - luminance(pixels)[eye]) ** 4)

    assert iris(left) + 1 < iris(Edit()) < iris(right) - 1


def test_raised_brows_appear(showcase, see):
    face, edits = showcase.parts()
    assert following(face.mask, edits[2].mask, see(face, edits[2])[1]) > 0.7


@pytest.mark.slow
def test_a_mirrored_mask_turns_the_face_to_the_front(showcase, see, every_step):
    face, (edit,) = showcase.frontal()

    def lopsidedness(mask):
        cheeks = np.nonzero(np.isin(mask[300], FACE))[0]
        return abs(midline_of(mask) - (cheeks[0] + cheeks[-1]) / 2)

    with every_step():
        assert lopsidedness(face.mask) > 12 and lopsidedness(see(face, edit)[1]) < 5


@pytest.mark.slow
def test_another_faces_whole_mask_keeps_this_ones_colours(brief_refining, showcase, see):
    face, (edit, *_) = showcase.swap()
    pixels, seen = see(face, edit)
    assert (seen == edit.mask).mean() > 0.88 > (face.mask == edit.mask).mean()
    assert np.linalg.norm(skin_lab(pixels, seen) - skin_lab(resized(face.crop, 512), face.mask)) < 5


@pytest.mark.slow
def test_one_mask_has_many_styles(brief_refining, showcase, see):
    face, edits = showcase.styles()
    results = [see(face, edit) for edit in edits[:3]]
    assert all((seen == face.mask).mean() > 0.92 for _, seen in results)
    for (first, _), (second, _) in combinations(results, 2):
        assert np.abs(first.astype(int) - second)[face.mask != Label.BACKGROUND].mean() > 10


@pytest.mark.slow
def test_one_style_has_many_masks(brief_refining, showcase, see):
    face, edits = showcase.masks()
    for edit in edits:
        pixels, seen = see(face, edit)
        assert following(face.mask, edit.mask, seen) > 0.6
        old, new = (skin_lab(x, face.mask, seen) for x in (resized(face.crop, 512), pixels))
        assert np.linalg.norm(new - old) < 3


@pytest.mark.parametrize("name", ["age", "gender", "beard", "makeup"])
def test_a_slider_grows_steadily_and_keeps_the_mask_and_the_skins_tone(editor, portrait, see, name):
    start = resized(portrait.crop, 512)
    drafts = (editor.render(portrait, Edit(style={name: v}), "preview") for v in (0.2, 0.6, 1))
    little, some, much = (np.abs(draft.astype(int) - start).mean() for draft in drafts)
    assert 0 < little < some < much
    pixels, seen = see(portrait, Edit(style={name: -0.5}))
    assert mean_iou(confusion_of(editor.models.parse(start), seen)) > 0.85
    assert abs(skin_lab(pixels, seen)[0] - skin_lab(start, seen)[0]) < 2

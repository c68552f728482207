"""New glasses: the frame that a painting means, and how it is shaded."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from s2flow_core import Edit, Label
from s2flow_core.imageops.colour import luminance
from s2flow_core.imageops.filters import resized
from s2flow_core.inversion.encode import parse_face
from s2flow_core.labels import EYES, among
from s2flow_core.masks.spectacles import spectacles_in
from s2flow_core.photo.face import Face
from s2flow_core.photo.photo import Photo
from s2flow_core.render.plan import plan_of

SKIN = np.full((512, 512), Label.SKIN, np.uint8)
Y, X = np.indices(SKIN.shape, np.float32)


def with_lenses(mask, radii=((50, 36), (50, 36))):
    painted = mask.copy()
    for x, each in zip((192, 320), radii, strict=False):
        cv2.ellipse(painted, (x, 246), each, 0, 0, 360, int(Label.GLASSES), cv2.FILLED)
    return np.where(among(mask, EYES), mask, painted)


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.tuples(*[st.tuples(st.integers(38, 60), st.integers(24, 52))] * 2))
def test_any_two_lenses_give_one_symmetric_frame_of_their_height(radii):
    pair = spectacles_in(SKIN, with_lenses(SKIN, radii))
    outline, lenses, _ = pair.front(X, Y)
    frame = (outline < 0) & (lenses > 0)
    assert cv2.connectedComponents(frame.view(np.uint8))[0] == 2
    assert cv2.connectedComponents((lenses < 0).view(np.uint8))[0] == 3
    assert np.array_equal(frame[:, 1:], frame[:, :0:-1])
    assert abs(np.ptp(np.nonzero(outline < 0)[0]) - radii[0][1] - radii[1][1]) < 8


def test_one_lens_is_left_to_the_generator(generated):
    plan = plan_of(generated, Edit(with_lenses(generated.mask, [(50, 36)])))
    assert not plan.glasses and [stroke.part.name for stroke in plan.strokes] == ["glasses"]


def test_new_glasses_replace_the_old(generated):
    old, new = (with_lenses(generated.mask, [radii] * 2) for radii in ((44, 26), (54, 44)))
    plan = plan_of(generated, Edit(new, corrected=old))
    assert plan.glasses and Label.GLASSES not in plan.uncovered.painted.labels
    assert not plan_of(generated, Edit(old, {"age": 1}, corrected=old)).glasses


@pytest.mark.parametrize("side", [400, 2400])
def test_rims_are_dark_and_sharp_and_the_rest_of_the_photo_is_exact(editor, generated, side):
    grain = np.random.default_rng(0).normal(0, 2, (side, side, 1))
    photo = Photo(np.uint8((resized(generated.crop, side) + grain).clip(0, 255)))
    parsed = parse_face(editor.models, photo, Face.filling(side), known=(generated.mask, None))
    result = editor.compose(parsed.with_fit(generated.fit), Edit(with_lenses(generated.mask)))
    rows = np.flatnonzero((result != photo.pixels).any(axis=(1, 2))) * 512 / side
    assert rows.min() > 175 and rows.max() < 315
    # Down across a lower rim, and onto the cheek.
    line = luminance(result)[272 * side // 512 : 292 * side // 512, 196 * side // 512].astype(int)
    assert line.min() < 0.4 * line[-1]
    assert np.diff(line).max() * side / 512 > 0.25 * np.ptp(line)


def test_the_preview_shows_the_glasses_that_are_exported(editor, generated):
    edit = Edit(with_lenses(generated.mask))
    preview, final = (editor.render(generated, edit, x).astype("f4") for x in ("preview", "final"))
    change = np.abs(resized(final - generated.crop, 512)).mean()
    assert np.abs(preview - resized(final, 512)).mean() < 0.2 * change

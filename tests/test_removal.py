"""Glasses and beards are put on a face and taken off again, so that the truth is known."""

import numpy as np
import pytest
from test_glasses import with_lenses

from s2flow_core import Edit, Label
from s2flow_core.imageops.filters import resized
from s2flow_core.imageops.morphology import dilate, erode
from s2flow_core.inversion.encode import parse_face
from s2flow_core.labels import EYES, among
from s2flow_core.masks.shaping import without
from s2flow_core.photo.photo import Photo
from s2flow_core.render.holes import glasses_hole


@pytest.fixture(scope="module")
def man(editor):
    return editor.sample(14)


def wearing(editor, face, edit, mask):
    photo = Photo(editor.compose(face, edit))
    return parse_face(editor.models, photo, face.face, known=(mask, None)).with_fit(face.fit)


def apart(first, second):
    return np.abs(resized(first, 512).astype(int) - resized(second, 512)).mean(axis=2)


def test_glasses_go_and_the_eyes_and_nose_stay(editor, man):
    mask = with_lenses(man.mask, [(50, 36)] * 2)
    worn = wearing(editor, man, Edit(mask), mask)
    bare = editor.compose(worn, Edit(without(mask, mask == Label.GLASSES)))
    frame = apart(worn.crop, man.crop) > 40
    assert apart(bare, man.crop)[frame].mean() < apart(worn.crop, man.crop)[frame].mean() / 3
    own = erode(among(mask, EYES), 1) | erode(mask == Label.NOSE, 14)
    assert apart(bare, worn.crop)[own].mean() < 1


def test_a_beard_goes_by_degrees_and_the_upper_face_stays(editor, man):
    bearded = wearing(editor, man, Edit(style={"beard": 1}), man.mask)
    assert editor.models.has_beard(bearded.crop)
    hair = apart(bearded.crop, man.crop) > 30
    results = [editor.compose(bearded, Edit(style={"beard": x})) for x in (0, -0.5, -1)]
    full, half, shaven = (apart(x, man.crop)[hair].mean() for x in results)
    assert shaven < 0.45 * full and shaven < half < full
    assert not apart(results[-1], bearded.crop)[:230].any()


def test_a_bare_chin_is_not_drawn_again(editor, portrait):
    assert not editor.models.has_beard(portrait.crop)


def test_a_rim_that_is_labelled_as_brow_goes_with_the_glasses(man):
    mask = with_lenses(man.mask, [(50, 36)] * 2)
    mask[190:213, 170:215] = Label.RIGHT_BROW
    hole = glasses_hole(man.crop, mask).possible
    assert hole[210:213, 180:205].all() and not hole[190:200, 185:200].any()


def test_drawn_eyes_get_a_line_of_lashes(editor, man):
    eyes = among(man.mask, EYES)
    shut = np.where(eyes, np.uint8(Label.SKIN), man.mask)
    light = resized(editor.render(man, Edit(man.mask, corrected=shut)), 512).mean(axis=2)
    upper, lower = (np.roll(eyes, way, axis=0) & ~eyes & dilate(eyes, 2) for way in (-2, 2))
    assert light[upper].mean() < 0.6 * light[lower].mean()

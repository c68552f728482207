"""What each slider does, by networks that editing never sees, and how steadily."""

import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from s2flow_core import Edit, Label
from s2flow_core.evaluate.panel import Panel
from s2flow_core.evaluate.strokes import STROKES
from s2flow_core.imageops.colour import luminance
from s2flow_core.imageops.filters import resized
from s2flow_core.imageops.morphology import dilate
from s2flow_core.labels import EYES, among

REFERENCES = Path(__file__).parent / "data" / "references"


@pytest.fixture(scope="module")
def panel(editor):
    return Panel(editor.models.device)


@pytest.fixture(scope="module")
def man(editor):
    return editor.sample(14)


def apart(first, second):
    return np.abs(resized(first, 512).astype(int) - resized(second, 512)).mean(axis=2)


def stroked(mask, kind):
    return STROKES[kind](mask, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("name", "attribute", "sign"),
    [("gender", "Male", 1), ("beard", "No_Beard", -1), ("makeup", "Heavy_Makeup", 1)],
)
def test_a_slider_goes_its_own_way(editor, panel, portrait, man, name, attribute, sign):
    for face in (portrait, man):
        crops = (editor.render(face, Edit(style={name: value})) for value in (-1, 1))
        less, more = (panel.read(crop, False).attributes[attribute] for crop in crops)
        assert sign * (more - less) > 0.5


@pytest.mark.parametrize(("years", "least", "most"), [(-15, -22, -7), (15, 8, 22), (30, 20, 38)])
def test_age_is_in_years(editor, panel, portrait, generated, years, least, most):
    face = portrait if years > 0 else generated  # who is the older, and has years to lose
    crop = editor.render(face, Edit(style={"age": years / 30}))
    assert least < panel.years(crop) - panel.years(face.crop) < most


@pytest.mark.slow
def test_a_child_grows_up_without_wrinkling(editor, panel):
    child = editor.sample(16)
    grown = editor.render(child, Edit(style={"age": 0.5}))
    assert panel.years(child.crop) < 8 and 13 < panel.years(grown) < 35
    old, new = (editor.models.parse(resized(x, 512)) == Label.NOSE for x in (child.crop, grown))
    assert new.sum() > 1.08 * old.sum()


def test_a_beard_has_single_hairs_and_its_preview_is_as_dark(editor, man):
    final, preview = (editor.render(man, Edit(style={"beard": 1}), x) for x in ("final", "preview"))
    chin = np.s_[880:940, 450:570]
    bare, bearded, rough = (
        luminance(resized(x, 1024))[chin] / 1 for x in (man.crop, final, preview)
    )
    assert bearded.mean() < 0.7 * bare.mean() and abs(rough.mean() - bearded.mean()) < 15
    across, down = (np.abs(np.diff(bearded, axis=axis)).mean() for axis in (1, 0))
    assert across > 1.4 * down > 2  # fine lines, which hang down


@pytest.mark.parametrize("style", [{"age": 0.5}, {"beard": 1}, {"hair-blond": 1}], ids=str)
def test_it_is_still_the_same_person(editor, panel, portrait, generated, style):
    def face(crop):
        return panel.patches(crop).unflatten(0, (32, 32))[12:21, 10:22]

    own, edited = face(portrait.crop), face(editor.render(portrait, Edit(style=style)))
    change, stranger = (1 - (own * x).sum(dim=2).mean() for x in (edited, face(generated.crop)))
    assert change < 0.6 * stranger


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"style": {"beard": 1}}, {"style": {"beard": 1, "age": 0.01}}),
        ({"style": {"age": 0.6}}, {"style": {"age": 0.61}}),
        ({"style": {"gender": 1}}, {"style": {"gender": 1, "makeup": -0.01}}),
        ({"style": {"hair-red": 1}}, {"style": {"hair-red": 0.99}}),
        ({"mask": "smile"}, {"mask": "smile", "strength": 0.99}),
        ({"mask": "brows"}, {"mask": "brows", "strength": 0.99}),
    ],
    ids=str,
)
def test_a_nudge_moves_the_picture_by_a_nudge(editor, generated, first, second):
    def render(fields):
        mask = stroked(generated.mask, fields["mask"]) if "mask" in fields else None
        return editor.render(generated, Edit(**fields | {"mask": mask}))

    one, other = render(first), render(second)
    assert apart(one, other).mean() < 0.15 * apart(one, generated.crop).mean()


def test_a_smile_leaves_eyes_that_were_painted_before(editor, generated):
    narrow = np.where(among(generated.mask, EYES), np.uint8(Label.SKIN), generated.mask)
    smiling = stroked(generated.mask, "smile")
    eyes, both = (
        editor.render(generated, Edit(mask, corrected=narrow)) for mask in (generated.mask, smiling)
    )
    near = dilate(among(generated.mask, EYES), 2)
    assert apart(eyes, generated.crop)[near].mean() > 5 > 2 > apart(eyes, both)[near].mean()


@pytest.mark.parametrize("name", ["smile", "glasses", "age", "beard", "hair-blond"])
def test_it_looks_as_it_did(editor, generated, man, name):
    """After a change that is meant, look at the pictures that NEW_REFERENCES=1 writes."""
    face = man if name == "beard" else generated
    edit = Edit(stroked(face.mask, name)) if name in STROKES else Edit(style={name: 1})
    seen, path = resized(editor.render(face, edit), 128), REFERENCES / f"{name}.png"
    if os.environ.get("NEW_REFERENCES"):
        Image.fromarray(seen).save(path)
    reference = np.asarray(Image.open(path))
    # Processors round differently, and refining amplifies that.
    assert cv2.PSNR(seen, reference) > cv2.PSNR(resized(face.crop, 128), reference) + 6

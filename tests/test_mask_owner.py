"""A mask file finds its own face, and only what was repainted in it is an edit."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pictures import save
from PIL import Image
from PIL.PngImagePlugin import PngInfo

import s2flow_core
from app.cli import main
from s2flow_core import Edit, EditError, Editor, Label, Project
from s2flow_core.document.archive import write_project
from s2flow_core.inversion.encode import parse_face
from s2flow_core.labels import PALETTE
from s2flow_core.masks.wide import placed
from s2flow_core.photo.face import Face
from s2flow_core.photo.photo import read_photo

GLASSES = np.s_[92:116, 338:412]  # on the second twin


def stripped(path):
    """As a paint program saves it that keeps nothing but the pixels."""
    return save(np.asarray(Image.open(path).convert("RGB")), path)


@pytest.fixture
def twins(editor, portrait, tmp_path, monkeypatch):
    """The first is a little larger, and so the default."""
    half, face = portrait.photo.pixels[:260, 70:320], portrait.face
    faces = [Face(face.centre - 70, 1.02 * face.reach), Face(face.centre + 180, face.reach)]
    monkeypatch.setattr(Editor, "find_faces", lambda *_: faces)
    monkeypatch.setattr(s2flow_core, "Editor", lambda *_: editor, raising=False)
    monkeypatch.setattr("s2flow_core.models.stacks.CompactStack.fitting_steps", 1)
    monkeypatch.chdir(tmp_path)
    save(np.hstack([half, half]), "twins.png")
    assert main(["mask", "twins.png", "--face", "2", "-o", "mask.png"]) == 0
    return read_photo("twins.png")


def with_glasses(kind):
    colours = np.array(Image.open("mask.png").convert("RGBA"))
    colours *= kind != "layer"
    colours[GLASSES] = (*PALETTE[Label.GLASSES], 255)
    texts = its_texts() if kind == "recorded" else None
    return save(colours, "mask.png", pnginfo=texts)


def its_texts():
    texts = PngInfo()
    for key, text in Image.open("mask.png").text.items():
        texts.add_text(key, text)
    return texts


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("recorded", "twins.png"),
        ("whole", "twins.png"),
        ("layer", "twins.png"),
        ("whole", "a.s2flow"),
    ],
)
def test_a_mask_edits_the_face_that_it_was_made_for(editor, twins, kind, source):
    write_project(Project.of((editor.guess(editor.parse(twins, 1)), Edit())), Path("a.s2flow"))
    assert main(["edit", source, "--mask", with_glasses(kind), "-o", "out.png"]) == 0
    changed = (read_photo("out.png").pixels != twins.pixels).any(axis=2)
    assert changed[GLASSES].mean() > 0.5 and not changed[:, :250].any()


@pytest.mark.parametrize("kind", ["recorded", "whole"])
def test_it_is_refused_for_a_face_that_is_not_its_own(twins, capfd, kind):
    assert (
        main(["edit", "twins.png", "--face", "1", "--mask", with_glasses(kind), "-o", "o.png"]) == 1
    )
    assert "made for another face" in capfd.readouterr().err


def test_the_window_turns_to_the_masks_face(twins, launch, tmp_path):
    ui = launch()
    ui.work.files.open(tmp_path / "twins.png")
    ui.idle()
    ui.answer(tmp_path / with_glasses("whole"))
    ui.menu("import-mask")
    ui.idle()
    (first, untouched), (second, edit) = ui.document.project.faces
    assert (first.face_number, second.face_number, untouched.mask) == (1, 2, None)
    assert set(edit.mask[edit.mask != second.mask]) == {Label.GLASSES}


def test_strokes_on_black_erase_no_head(portrait, tmp_path):
    labels = np.zeros(portrait.photo.pixels.shape[:2], np.uint8)
    labels[110:130, 185:205] = Label.NOSE
    with pytest.raises(EditError, match="transparency"):
        portrait.read_mask(save(PALETTE[labels], tmp_path / "mask.png"))


@pytest.fixture(scope="module")
def reframed(editor, portrait):
    """As other weights would frame it."""
    face = Face(portrait.face.centre + 0.8 - 0.6j, portrait.face.reach * (1.004 + 0.003j))
    return parse_face(editor.models, portrait.photo, face)


@pytest.mark.parametrize("saved", [lambda path: path, stripped])
def test_an_untouched_mask_of_another_framing_is_no_edit(portrait, reframed, tmp_path, saved):
    for writer, reader in ((portrait, reframed), (reframed, portrait)):
        writer.write_mask(path := tmp_path / "mask.png")
        assert np.array_equal(reader.read_mask(saved(path)), reader.mask)


def test_a_mask_from_other_weights_is_no_edit(portrait, tmp_path):
    other = np.where(portrait.wide_mask == Label.HAIR, np.uint8(Label.HAT), portrait.wide_mask)
    replace(portrait, wide_mask=other).write_mask(path := tmp_path / "mask.png")
    assert np.array_equal(portrait.read_mask(path), portrait.mask)


def test_on_another_photo_the_whole_mask_is_wanted(editor, generated, tmp_path):
    generated.write_mask(path := tmp_path / "mask.png")
    assert np.mean(editor.sample(1).read_mask(path) == generated.mask) > 0.97


def test_strokes_in_a_mask_of_another_framing_all_count(portrait, reframed, tmp_path):
    labels = placed(portrait.wide_mask, portrait.face, portrait.photo.size)
    fringe = labels.copy()
    fringe[70:88, 175:215] = Label.HAIR
    mask = reframed.read_mask(save(fringe, tmp_path / "mask.png"))
    wanted = reframed.face.crop_labels((fringe != labels).view(np.uint8), 512) > 0
    assert set(mask[mask != reframed.mask]) == {Label.HAIR}
    assert np.mean(mask[wanted] == Label.HAIR) > 0.98

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pictures import camera_jpeg, distance, exported, manifest_with, project_of, rewritten
from PIL import Image
from PIL.ExifTags import Base
from safetensors.numpy import save

from app.cli import main
from s2flow_core import Edit, EditError, Editor, FileError, Label, Project, with_part_of
from s2flow_core.document.archive import read_project, write_project
from s2flow_core.document.exports import export
from s2flow_core.models.weight_files import load_network, save_network
from s2flow_core.nets.readout import Readout
from s2flow_core.photo.photo import read_photo
from s2flow_core.shipped import WEIGHTS


@pytest.fixture(scope="module")
def saved(editor, portrait, generated, tmp_path_factory):
    corrected = np.where(portrait.mask == Label.NECK, Label.CLOTHES, portrait.mask)
    edit = Edit(
        mask=with_part_of(corrected, generated.mask, "mouth"),
        style={"age": 0.3, "hair-red": 0.5},
        corrected=corrected,
        locked=portrait.mask == Label.NOSE,
        strength=0.9,
    )
    other = editor.open_at(portrait.photo, ((360, 280), (390, 280)), (375, 312))
    project = Project.of((portrait, edit), (other, Edit(look=generated.look)))
    path = tmp_path_factory.mktemp("projects") / "work.s2flow"
    editor.save_project(project, path)
    return project, path, editor.compose_project(project)


def test_it_renders_the_same_pixels_with_no_fitting_or_tuning(saved, tmp_path, monkeypatch):
    _, path, expected = saved
    monkeypatch.delattr("s2flow_core.inversion.encode.invert")
    monkeypatch.delattr("s2flow_core.inversion.encode.tune")
    assert main(["edit", str(path), "-o", str(tmp_path / "out.png")]) == 0
    assert np.array_equal(Image.open(tmp_path / "out.png"), expected)


def test_saving_renders_nothing_and_opening_finishes_the_face(
    editor, portrait, tmp_path, monkeypatch
):
    parsed, edit = portrait.alone(), Edit(style={"beard": 1})
    with monkeypatch.context() as patch:
        patch.delattr("s2flow_core.render.cache.render")
        patch.delattr("s2flow_core.render.cache.finishing")
        editor.save_project(Project.of((editor.guess(parsed), edit)), tmp_path / "work.s2flow")
    reopened = editor.open_project(tmp_path / "work.s2flow").current
    assert reopened.portrait.fit.tuning is None
    assert np.array_equal(editor.render(*reopened), editor.render(editor.fit(parsed), edit))


@pytest.mark.parametrize("values", [np.zeros(3, "f2"), np.full(3, np.nan, "f2"), np.zeros(3, "i8")])
def test_a_wrong_tuning_is_refused(editor, saved, tmp_path, values):
    member = {"faces/0/tuning.safetensors": save({"blocks.0.first.pointwise.bias": values})}
    with pytest.raises(FileError, match="tuning"):
        editor.open_project(
            rewritten(saved[1], tmp_path / "bad.s2flow", lambda m: m.update(member))
        )


def test_format_4_still_opens(editor):
    portrait, edit = editor.open_project(Path(__file__).parent / "data" / "format-4.s2flow").current
    assert edit.style == {"hair-red": 0.5} and edit.locked[800:820].all()
    assert (edit.mask[780:800, 700:720] == Label.HAIR).all() and portrait.foreign[0, 0] == 7
    assert distance(editor.render(portrait, edit, "preview"), portrait.crop[::2, ::2]) > 1


def test_format_3_still_opens(editor):
    portrait, edit = editor.open_project(Path(__file__).parent / "data" / "format-3.s2flow").current
    assert edit.style == {"age": 0.5} and sum(x.size for x in portrait.fit.tuning.values()) > 10**6
    assert distance(editor.render(portrait, edit), portrait.crop) > 1


def test_locked_pixels_are_exact_in_the_photo(saved):
    project, _, pixels = saved
    portrait = project.current.portrait
    nose = portrait.face.place_labels(portrait.mask, portrait.photo.size) == Label.NOSE
    assert np.array_equal(pixels[nose], portrait.photo.pixels[nose])


@pytest.mark.slow
def test_it_opens_with_its_edits_under_other_weights(saved, tmp_path):
    project, path, expected = saved
    weights = shutil.copytree(WEIGHTS, tmp_path / "weights")
    readout = load_network(Readout, weights / "readout.safetensors")
    readout.to_labels.weight *= 1.05
    save_network(readout, weights / "readout.safetensors")
    retrained = Editor(weights)
    opened = retrained.open_project(path)
    assert opened.current.edit.is_like(project.current.edit, project.current.portrait.mask)
    difference = np.abs(retrained.compose_project(opened).astype(int) - expected)
    assert 0 < difference.mean() < 0.5


def test_format_1_still_opens(editor):
    project = editor.open_project(Path(__file__).parent / "data" / "format-1.s2flow")
    (_, first), (_, second) = project.faces
    assert (first.style, first.strength) == ({"age": 0.5}, 0.8)
    assert all(
        layer is not None for layer in (first.mask, first.corrected, first.locked, second.look)
    )
    assert np.abs(editor.compose_project(project).astype(int) - project.photo.pixels).mean() > 1


def test_format_2_still_opens(editor, tmp_path):
    project = editor.open_project(Path(__file__).parent / "data" / "format-2.s2flow")
    assert project.current.edit.style == {"hair-red": 1}
    editor.export_project(project, tmp_path / "out.png")
    out = read_photo(tmp_path / "out.png")
    assert (out.raster.is_deep, out.raster.profile) == (True, project.photo.raster.profile)
    assert out.raster.profile and out.metadata.main[Base.Model] == "Box 1"
    assert distance(out.pixels, project.photo.pixels) > 1


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_it_keeps_all_that_an_export_does_and_no_location(portrait, tmp_path, mode):
    source = camera_jpeg(tmp_path / "in.jpg", Image.fromarray(portrait.photo.pixels).convert(mode))
    path = tmp_path / "work.s2flow"
    write_project(Project.of((replace(portrait, photo=read_photo(source)), Edit())), path)
    photo = read_project(path).photo
    assert not photo.metadata.gps and b"Hometown" not in path.read_bytes()
    export(project_of(photo), tmp_path / "out.jpg", "photo", photo.pixels.copy)
    direct = exported(source, tmp_path / "direct.jpg")
    assert np.array_equal(Image.open(tmp_path / "out.jpg"), Image.open(direct))
    ours, theirs = photo.metadata, read_photo(source).metadata.shared()
    assert (ours.main, ours.capture, ours.xmp.keys()) == (
        theirs.main,
        theirs.capture,
        theirs.xmp.keys(),
    )


def test_it_names_no_path(saved):
    project, path, _ = saved
    assert project.photo.path.parent.name.encode() not in path.read_bytes()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (manifest_with(format=6), "newer"),
        (manifest_with(photo="../../photo.png"), "damaged"),
        (manifest_with(jpeg={"qtables": [[1]], "subsampling": 0}), "JPEG tables"),
        (manifest_with(active=7), "damaged"),
        (manifest_with(reach=[float("nan"), 0]), "do not frame a face"),
        (manifest_with(style={"age": 9}), "from -1 to 1"),
        (manifest_with(locked=99), "masks/99.png"),
        (manifest_with(snapshots=[{"name": "a", "face": 2}]), "one of its faces"),
        (manifest_with(snapshots=[0] * 501), "limit of 500 snapshots"),
        (lambda members: members.update({f"parts/{i}.png": b"" for i in range(201)}), "200 parts"),
        (lambda members: members.update({"project.json": " " * 2**21}), "larger than"),
        (lambda members: members.update({"faces/1/latents.safetensors": b"junk"}), "damaged"),
    ],
)
def test_a_bad_project_is_refused_whole(saved, tmp_path, change, message):
    with pytest.raises(FileError, match=message):
        read_project(rewritten(saved[1], tmp_path / "bad.s2flow", change))


def test_random_damage_is_an_error_or_harmless(saved, tmp_path):
    project, path, _ = saved
    rng, content = np.random.default_rng(0), path.read_bytes()
    for _ in range(150):
        damaged = bytearray(content)
        spot = rng.choice([rng.integers(len(content)), rng.integers(900), -rng.integers(1, 900)])
        damaged[spot] ^= int(rng.integers(1, 256))
        (tmp_path / "bad.s2flow").write_bytes(damaged)
        try:
            stored = read_project(tmp_path / "bad.s2flow")
        except FileError:
            continue
        assert stored.faces[0].edit.is_like(project.current.edit, stored.faces[0].parsed)


def test_faces_of_different_photos_do_not_mix(portrait, generated):
    with pytest.raises(EditError, match="one photo"):
        Project.of((portrait, Edit()), (generated, Edit()))

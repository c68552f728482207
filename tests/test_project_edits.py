"""Everything that an edit holds goes through a project file. None of it needs the models."""

import json
import random
import zipfile
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from pictures import manifest_with, noise, rewritten

from s2flow_core import BorrowedPart, CustomSlider, Edit, FileError, Look, Project, Snapshot
from s2flow_core.document.archive import read_project, write_project
from s2flow_core.document.members import png_of
from s2flow_core.document.portrait import Fit, Portrait

DATA = Path(__file__).parent / "data"
STORED = read_project(DATA / "format-5.s2flow")


@pytest.fixture(scope="module")
def project():
    (stored,) = STORED.faces
    fit = Fit(stored.fitted, stored.fitted[0], stored.generator, stored.tuning)
    portrait = Portrait(STORED.photo, stored.face, 1, 1, None, *stored.parsed, fit)
    return replace(Project.of((portrait, stored.edit)), snapshots=STORED.snapshots)


def plain(value):
    """As something that compares by value."""
    if isinstance(value, Edit | Look | BorrowedPart):
        return [plain(getattr(value, each.name)) for each in fields(value)]
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    return {k: plain(v) for k, v in value.items()} if hasattr(value, "items") else value


def test_format_5_still_opens(editor):
    project = editor.open_project(DATA / "format-5.s2flow")
    (portrait, edit), (first, second) = project.current, project.snapshots
    assert (edit.style, edit.colours) == ({"smile": 0.5, "hair-red": 1}, {"lips": "#b03050"})
    assert (edit.amounts, edit.off) == ({"colour:lips": 0.5}, {"slider:smile"})
    assert [(x.name, v) for x, v in edit.custom.items()] == [("tanned", 0.25)]
    assert edit.overpaint[100:110, 250:260].all() and edit.locked[400:410].all()
    assert [(x.name, x.face) for x in (first, second)] == [("Before", 0), ("Ещё", 0)]
    assert first.edit.parts["nose"] is edit.parts["nose"] and first.edit.locked is edit.locked
    assert second.edit.look and second.edit.mask.shape == second.edit.corrected.shape == (512, 512)
    assert not np.array_equal(editor.render(portrait, edit, "preview"), portrait.crop[::2, ::2])


def test_any_edits_come_back_whole_and_what_they_share_is_stored_once(project, tmp_path):
    rng, path = random.Random(0), tmp_path / "work.s2flow"
    sources = [project.current.edit, *(each.edit for each in project.snapshots)]
    edits = [
        Edit(**{each.name: getattr(rng.choice(sources), each.name) for each in fields(Edit)})
        for _ in range(20)
    ]
    snapshots = tuple(Snapshot(f"<{i}>\n\ud800", 0, edit) for i, edit in enumerate(edits))
    write_project(replace(project, snapshots=snapshots), path)
    stored = read_project(path)
    assert [(x, face, plain(edit)) for x, face, edit in stored.snapshots] == [
        (x, face, plain(edit)) for x, face, edit in snapshots
    ]
    assert len({part for x in stored.snapshots for part in x.edit.parts.values()}) == 1
    assert len({x.edit.look for x in stored.snapshots} - {None}) == 1
    with zipfile.ZipFile(path) as ours, zipfile.ZipFile(DATA / "format-5.s2flow") as pinned:
        assert sorted(ours.namelist()) == sorted(pinned.namelist())


def test_a_mask_and_a_part_that_do_not_compress_are_within_the_limits(project, tmp_path):
    part = replace(project.current.edit.parts["nose"], picture=noise(2048, 2048, 3))
    edit = Edit(locked=noise(1536, 1536), parts={"nose": part})
    write_project(project.with_edit(edit), tmp_path / "work.s2flow")
    assert plain(read_project(tmp_path / "work.s2flow").faces[0].edit) == plain(edit)


@pytest.mark.parametrize(
    ("snapshots", "message"),
    [
        ([Snapshot("a", 0, Edit())] * 501, "500 snapshots"),
        ([Snapshot("a", 1, Edit())], "one of its faces"),
        ([Snapshot("a" * 2**20, 0, Edit())], "project.json is larger"),
    ],
)
def test_what_could_not_be_opened_is_not_written(project, tmp_path, snapshots, message):
    (path := tmp_path / "work.s2flow").write_text("earlier")
    with pytest.raises(FileError, match=message):
        write_project(replace(project, snapshots=tuple(snapshots)), path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("member", "message"),
    [
        ({"parts/0.png": png_of(np.zeros((2049, 2049), np.uint8))}, "2048 px"),
        ({"parts/0.png": png_of(np.zeros((8, 8), np.uint8))}, "RGB"),
        ({"parts/0.json": '{"box": [0, 0, 9999, 9999], "mask": 0}'}, "box"),
        ({"looks/0.json": '{"w": [1], "mask": 0}'}, "damaged"),
    ],
)
def test_a_bad_part_or_look_is_refused(tmp_path, member, message):
    path = rewritten(DATA / "format-5.s2flow", tmp_path / "bad.s2flow", lambda m: m.update(member))
    with pytest.raises(FileError, match=message):
        read_project(path)


@pytest.mark.parametrize("format", [2, 5])
def test_any_value_in_any_field_is_an_error_or_a_sound_project(tmp_path, format):
    source, rng = DATA / f"format-{format}.s2flow", random.Random(0)
    manifest = json.loads(zipfile.Path(source, "project.json").read_text())
    names = [*manifest, *manifest["faces"][0], *manifest["faces"][0].get("edit", ())]
    values = [None, True, -1, 10**400, 1e400, 0.5, "", "../x"]
    values += [[], [0, 0], ["a"], [[]], [{}], {}, {"a": 1}, {"nose": 1}]
    for _ in range(100):
        change = manifest_with(**{rng.choice(names): rng.choice(values)})
        with suppress(FileError):
            stored = read_project(rewritten(source, tmp_path / "odd.s2flow", change))
            assert len(stored.faces[stored.active].parsed[0]) in (512, 1536)
    assert [path.name for path in tmp_path.iterdir()] == ["odd.s2flow"]


def test_an_own_slider_whose_name_is_now_built_in_is_renamed(project, tmp_path):
    names = ("Smile", "jaw", "jaw (mine)")
    custom = [{"name": x, "step": [i] * 512, "value": 1} for i, x in enumerate(names)]
    old = rewritten(DATA / "format-4.s2flow", tmp_path / "old.s2flow", manifest_with(custom=custom))
    edit, names = read_project(old).faces[0].edit, ("Smile (mine)", "jaw (mine 2)", "jaw (mine)")
    assert list(edit.custom) == [CustomSlider(x, [i] * 512) for i, x in enumerate(names)]
    write_project(project.with_edit(edit), old)
    assert read_project(old).faces[0].edit.custom == edit.custom

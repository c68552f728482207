"""From the options of `s2flow edit` and `preset` to the edit that they ask for."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from pictures import SITTER, flattened, save
from PIL import Image

import s2flow_core
from app.cli import main
from s2flow_core import Editor, Label, Preset, saved_presets
from s2flow_core.document.archive import read_project
from s2flow_core.document.portrait import ParsedFace
from s2flow_core.masks.wide import placed
from s2flow_core.photo.face import Face
from s2flow_core.photo.photo import read_photo

PROJECT = Path(__file__).parent / "data" / "format-5.s2flow"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(PROJECT, "work.s2flow")
    save(SITTER, "photo.png"), save(SITTER[::-1], "other.png")


@pytest.fixture
def asked(editor, monkeypatch):
    """The edits that reach the renderer, which is left out. Every photo has two known faces."""
    edits, (labels, foreign) = [], read_project(PROJECT).faces[0].parsed

    def parse(_, photo, number=None, faces=None):
        face = Face(64 * (number or 1) - 32 + 80j, 30)
        return ParsedFace(photo, face, number or 1, 2, None, labels, foreign)

    monkeypatch.setattr(s2flow_core, "Editor", lambda *_: editor, raising=False)
    monkeypatch.setattr(Editor, "find_faces", lambda _, x: [parse(_, x, n).face for n in (1, 2)])
    monkeypatch.setattr(Editor, "parse", parse)
    monkeypatch.setattr(Editor, "guess", lambda _, parsed: parsed)
    monkeypatch.setattr(Editor, "render", lambda *_, **__: None)
    monkeypatch.setattr(
        Editor, "_painted", lambda _, x, __, edit, progress: edits.append(edit) or x
    )
    return edits


def run(words):
    assert main(words.split()) == 0


def test_a_preset_is_saved_listed_used_on_a_folder_and_removed(asked, capsys):
    run("preset save warm work.s2flow --on slider:smile --off custom:tanned --colour hair=3050B0")
    run("preset")
    assert capsys.readouterr().out == (
        "warm: smile=0.5, hair-red=1, colour:lips=0.5, strength=0.9, lips=#b03050, hair=#3050b0\n"
    )
    Path("._photo.png").touch()
    run("edit . -o out --preset warm --set smile=1 --format jpg --quality 50 --size 80")
    assert {x.name: Image.open(x).size for x in Path("out").iterdir()} == {
        "other.jpg": (64, 80),
        "photo.jpg": (64, 80),
    }
    assert [(x.style["smile"], x.colours["hair"], x.strength) for x in asked] == [
        (1, "#3050b0", 0.9)
    ] * 2
    assert main(["preset", "save", "warm", "--set", "age=1"]) == 1
    run("preset save warm --set age=1 --force")
    assert saved_presets() == {"warm": Preset("warm", {"age": 1})}
    run("preset remove warm")
    assert not saved_presets()


def test_a_projects_entries_are_switched_and_its_edit_is_pasted(asked, capsys):
    run("edit work.s2flow -o a.png --off part:nose --set smile=1 --amount paint:hair=0.5")
    run("edit photo.png -o b.psd --paste work.s2flow --on slider:smile --strength 1")
    own, copy = asked[0], asked[-1]
    assert (own.off, own.amounts) == ({"part:nose"}, {"colour:lips": 0.5, "paint:hair": 0.5})
    assert (copy.style, copy.off, copy.strength) == ({"smile": 0.5, "hair-red": 1}, set(), 1)
    assert "nose" in copy.parts and copy.locked is None and copy.overpaint is not None
    assert "holds the unedited photo" in capsys.readouterr().err
    assert main(["edit", "work.s2flow", "-o", "c.png", "--off", "slider:age"]) == 1
    assert "no entry slider:age. Its entries are colour:lips," in capsys.readouterr().err


def test_a_colour_shows_in_the_hair_layer_and_a_smile_in_the_face_layer(editor, monkeypatch):
    monkeypatch.setattr(s2flow_core, "Editor", lambda *_: editor, raising=False)
    off = "--off part:nose --off paint:hair --off custom:tanned --off slider:hair-red"
    run(f"edit work.s2flow -o a.ora {off} --off colour:lips --set smile=0.4 --colour hair=#3050b0")
    stored = read_project(PROJECT)
    (face,), photo = stored.faces, stored.photo.pixels.astype(int)
    labels = placed(face.parsed[0], face.face, stored.photo.size)
    dyed, smiling = (flattened(Path("a.ora"), [x]) - photo for x in ("Face 1", "Hair 1"))
    hair, lip = labels == Label.HAIR, labels == Label.UPPER_LIP
    red, _, blue = dyed[hair].mean(axis=0)
    assert blue - red > 30 and np.abs(smiling[hair]).mean() < 0.5
    assert np.abs(smiling[lip]).mean() > 2 and np.abs(dyed[lip]).mean() < 0.5


def test_eyes_come_from_the_same_place_and_any_part_from_the_face_named(asked, editor):
    run("edit photo.png -o a.png --face 2 --part eyes=other.png --part nose=other.png")
    run("edit photo.png -o b.png --face 2 --part eyes=other.png@1")
    here = editor.parse(read_photo("photo.png"), 2)
    for part, expected in [
        (asked[0].parts["eyes"], editor.borrow("other.png", "eyes", 2)),
        (asked[0].parts["eyes"], editor.borrow("other.png", "eyes", onto=here)),
        (asked[0].parts["nose"], editor.borrow("other.png", "nose", 1)),
        (asked[1].parts["eyes"], editor.borrow("other.png", "eyes", 1)),
    ]:
        assert np.array_equal(part.picture, expected.picture)
    assert not np.array_equal(*(edit.parts["eyes"].picture for edit in asked))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--colour hair=blue", "as in #3050b0"),
        ("--colour skin=#3050b0", "Cannot colour 'skin'"),
        ("--part ears=other.png", "Unknown part"),
        ("--part eyes=absent.png@2", "absent.png: No such file"),
        ("--part eyes=other.png -o other.png --force", "being edited"),
        ("--preset warm", "no preset 'warm'"),
        ("--paste other.png", "not a project"),
        ("--quality 101", "from 1 to 100"),
        ("--quality 80 -o out.png", "JPEG and WebP"),
        ("--size 0", "whole number of pixels"),
        ("--off age", "names no entry"),
        ("--on age", "names no entry"),
        ("--set age=1 --off slider:jaw", "Its entries are slider:age"),
        ("--set age=1 --off slider:age --on slider:age", "both"),
        ("--set age=1 --amount slider:age=2", "from 0 to 1"),
        ("--strength nan", "from 0 to 1"),
        ("empty -o out", "no photo in empty"),
        ("other.png -o out.psd", "names a folder"),
    ],
)
def test_a_bad_option_is_refused_before_the_models_load(words, cause, monkeypatch, capsys):
    monkeypatch.setattr(s2flow_core, "Editor", None, raising=False)
    Path("empty").mkdir()
    files = sorted(Path().iterdir())
    assert main(["edit", "photo.png", "-o", "out.jpg", *words.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and files == sorted(Path().iterdir())


@pytest.mark.parametrize("words", ["save", "save a", "save a=b --set age=1", "remove a"])
def test_a_bad_preset_command_is_one_line(words, capsys):
    assert main(["preset", *words.split()]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1 and not saved_presets()

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import skimage.data
from pictures import NAMED, camera_jpeg, distance, in_space, profile_of, save
from PIL import Image

import s2flow_core
from app.cli import main
from app.cli.batch import expanded
from s2flow_core import Edit, Label, Project
from s2flow_core.document.archive import write_project
from s2flow_core.masks.wide import placed
from s2flow_core.photo.photo import read_photo


def test_mask_repaint_edit(editor, photo_path, tmp_path, monkeypatch):
    monkeypatch.setattr("s2flow_core.models.stacks.CompactStack.fitting_steps", 1)
    mask_path, out = str(tmp_path / "mask.png"), str(tmp_path / "out.png")
    assert main(["mask", str(photo_path), "-o", mask_path]) == 0
    mask, photo = Image.open(mask_path), np.asarray(Image.open(photo_path))
    assert (mask.mode, mask.size) == ("P", photo.shape[1::-1])
    assert mask.getpixel((195, 122)) == Label.NOSE
    assert Label.GLASSES not in np.asarray(mask)

    mask.paste(Label.GLASSES, (158, 92, 232, 116))
    mask.save(mask_path)
    assert main(["edit", str(photo_path), "-o", out, "--mask", mask_path, "--set", "age=0.5"]) == 0
    change = np.abs(np.asarray(Image.open(out), int) - photo)
    edited = editor.parse(read_photo(out))
    labels = placed(edited.wide_mask, edited.face, edited.photo.size)
    assert np.mean(labels[92:116, 158:232] == Label.GLASSES) > 0.6
    assert change[260:].max() == 0


def test_sample_from_another_folder_through_main_py(tmp_path):
    script = Path(__file__).parents[1] / "main.py"
    subprocess.run([sys.executable, script, "sample", "-o", "face.png"], cwd=tmp_path, check=True)
    assert [Image.open(path).size for path in tmp_path.iterdir()] == [(1024, 1024)]


def test_a_batch_goes_on_past_bad_files(editor, portrait, tmp_path, monkeypatch, capfd):
    loads = []
    monkeypatch.setattr(s2flow_core, "Editor", lambda *_: loads.append(1) or editor, raising=False)
    monkeypatch.setattr("s2flow_core.models.stacks.CompactStack.fitting_steps", 1)
    monkeypatch.chdir(tmp_path)
    Path("out").mkdir()
    Path("empty.jpg").touch()
    pixels = portrait.photo.pixels
    save(in_space(pixels, NAMED.DisplayP3), "a 写真.PNG", icc_profile=profile_of(NAMED.DisplayP3))
    save(pixels, "b.bmp")
    for name in ("b.png", "out/c.png"):
        save(pixels, name)
    photos = ["empty.jpg", "a 写真.PNG", "b.bmp", "b.png", "out/c.png"]
    assert main(["edit", *photos, "-o", "out", "--set", "hair-black=1", "--force"]) == 1

    progress, failures = capfd.readouterr().err.split("These failed:\n")
    assert "[5/5]" in progress and "wrote 2 of 5" in progress and loads == [1]
    causes = ("it is empty", "would replace the edit of b.bmp", "would replace the photo")
    assert all(cause in line for cause, line in zip(causes, failures.splitlines(), strict=True))
    wide, plain = (read_photo(f"out/{name}").pixels for name in ("a 写真.PNG", "b.png"))
    assert distance(wide, plain) < 0.2 * distance(plain, pixels)  # single strands differ
    assert np.array_equal(Image.open("out/c.png"), pixels)


def test_help_loads_neither_torch_nor_qt():
    code = "import sys, app.cli; sys.exit('torch' in sys.modules or 'PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_window_starts_without_torch():
    code = "import sys, app.launch, app.widgets.window; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("edit coffee.png -o out.png", "No face found in"),
        ("mask notes.jpg -o out.png", "notes.jpg: it is not a"),
        ("edit absent.jpg -o out.png", "absent.jpg: No such file"),
        ("edit photo.png -o out.png --mask small.png", "fits neither"),
        ("edit photo.png -o out.png --mask coffee.png", "is not a mask"),
        ("edit photo.png -o out.png --set beauty=1", "Unknown slider 'beauty'"),
        ("edit photo.png -o out.png --set age=nan", "from -1 to 1"),
        ("edit photo.png -o out.png --set age=1.5", "from -1 to 1"),
        ("edit photo.png coffee.png -o out.png", "names a folder"),
        ("edit photo.png -o out.png --format jpg", "is for a folder"),
        ("weights download everything", "Unknown model"),
        ("edit photo.png -o out.png --face 2", "no face 2"),
        ("edit photo.png -o out.gif", "must end in"),
        ("edit photo.png -o absent/out.png", "does not exist"),
        ("edit photo.png -o coffee.png", "--force"),
        ("edit photo.png -o photo.png --force", "being edited"),
        ("mask photo.png -o photo.png --force", "being edited"),
        ("--device abacus sample -o out.png", "no device 'abacus'"),
        ("sample -o out.png --weights .", "holds no trained weights"),
        ("sample -o out.png --seed -1", "seed must be"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(
    words, cause, editor, photo_path, tmp_path, monkeypatch, capfd
):
    if not {"--device", "--weights"} & set(words.split()):
        monkeypatch.setattr(s2flow_core, "Editor", lambda *_: editor, raising=False)
    monkeypatch.chdir(tmp_path)
    Path("photo.png").write_bytes(photo_path.read_bytes())
    Path("notes.jpg").write_text("not a picture")
    Image.fromarray(skimage.data.coffee()).save("coffee.png")
    Image.new("L", (100, 80)).save("small.png")
    files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(words.split()) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert cause in line
    assert files == {path: path.read_bytes() for path in tmp_path.iterdir()}


@pytest.mark.parametrize("name", ["me.png", "renamed.jpg"])
def test_a_project_never_replaces_the_photo_that_it_came_from(
    editor, portrait, tmp_path, monkeypatch, capfd, name
):
    monkeypatch.setattr(s2flow_core, "Editor", lambda *_: editor, raising=False)
    monkeypatch.chdir(tmp_path)
    original = camera_jpeg(Path(name), Image.fromarray(portrait.photo.pixels))
    content, project = original.read_bytes(), Path("me.s2flow")
    write_project(Project.of((replace(portrait, photo=read_photo(original)), Edit())), project)
    assert main(["edit", "me.s2flow", "-o", "." if name == "me.png" else name, "--force"]) == 1
    assert "is the photo being edited" in capfd.readouterr().err
    assert original.read_bytes() == content
    save(portrait.photo.pixels[::-1], "other.png")
    for _ in range(2):  # another picture, and then an export with the photo's very pixels
        assert main(["edit", "me.s2flow", "-o", "other.png", "--force"]) == 0
    assert np.array_equal(read_photo("other.png").pixels, read_photo(original).pixels)


def test_patterns_are_expanded_where_the_shell_does_not(tmp_path, monkeypatch, capfd):
    (folder := tmp_path / "[2024]").mkdir()
    for name in ("b.jpg", "a.jpg", "c.png"):
        (folder / name).touch()
    found = expanded([folder / "*.jpg", folder / "?.png", folder / "*.gif"])
    assert found == [folder / name for name in ("a.jpg", "b.jpg", "c.png", "*.gif")]
    monkeypatch.chdir(folder)
    assert main(["edit", "*.jpg", "-o", "older"]) == 1  # since they are empty
    assert "[2/2] b.jpg" in capfd.readouterr().err

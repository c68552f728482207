import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QLabel

from app.cli import main
from s2flow_core import CustomSlider, Edit, EditError, Project, saved_sliders
from s2flow_core.evaluate.metrics import skin_lab
from s2flow_core.imageops.filters import resized
from s2flow_core.models.stacks import CompactStack

NAME = "<b>Pale</b> é/.."


@pytest.fixture
def examples(editor, tmp_path, monkeypatch):
    """The same generated faces, lighter and darker."""
    monkeypatch.setattr(CompactStack, "fitting_steps", 1)
    for seed in range(5):
        face = resized(editor.sample(seed).crop, 256) / 255
        for folder, gamma in (("with", 0.6), ("without", 1.6)):
            (tmp_path / folder).mkdir(exist_ok=True)
            Image.fromarray(np.uint8(255 * face**gamma)).save(tmp_path / folder / f"{seed}.PNG")
    (tmp_path / "with" / "._0.png").write_bytes(b"\0")
    return tmp_path


def test_a_slider_made_in_the_window_shows_works_and_travels_in_a_project(
    ui, editor, examples, monkeypatch
):
    panel, before = ui.panel.adjust, ui.settle()
    panel.make_slider(NAME, examples)
    ui.idle()
    (slider,) = saved_sliders().values()
    assert any(label.text().startswith("<b>Pale") for label in panel.findChildren(QLabel))
    lightness = {0: skin_lab(resized(before, 512), ui.mask)[0]}
    for value in (-1, 1):
        ui.enter(ui.slider(slider), value)
        lightness[value] = skin_lab(resized(ui.settle(), 512), ui.mask)[0]
    assert lightness[-1] + 3 < lightness[0] < lightness[1] - 3

    editor.save_project(ui.document.project, examples / "work.s2flow")
    assert main(["slider", "remove", NAME]) == 0
    assert not saved_sliders()
    assert editor.open_project(examples / "work.s2flow").current.edit.custom == {slider: 1}


def test_the_command_line_sets_and_lists_a_saved_slider(editor, generated, tmp_path, capsys):
    path = CustomSlider("mine", editor.models.steps.steps[0].tolist()).save()
    path.with_name("broken.json").write_text("{")
    editor.save_project(Project.of((generated, Edit())), tmp_path / "face.s2flow")
    out = tmp_path / "out.png"
    assert main(["edit", str(tmp_path / "face.s2flow"), "--set", "mine=1", "-o", str(out)]) == 0
    assert np.abs(np.asarray(Image.open(out)).astype(int) - generated.crop).mean() > 0.5
    assert main(["slider"]) == 0
    assert capsys.readouterr().out == "mine\n"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Age", "built-in"),
        ("a=b", "no '='"),
        ("", "1 to 40"),
        ("two\nlines", "one line"),
        ("ok", "0 photos"),
    ],
)
def test_a_bad_name_or_folder_is_refused(editor, tmp_path, name, message):
    with pytest.raises(EditError, match=message):
        editor.make_slider(name, tmp_path)


@pytest.mark.parametrize(
    "name",
    ["مو\u200cمشکی", "क्\u200dष", "👩\u200d🦰", "日\u3000焼け", "teint\u00a0hâlé", "שיער\u200f"],
)
def test_a_name_may_be_spelled_as_its_language_does(name):
    CustomSlider(name, (0,) * 512).save()
    assert list(saved_sliders()) == [name]


@pytest.mark.parametrize("name", ["\u200c", "a\nb", "a\u2028b", "a\u202eb", "a\u200cge", " a"])
def test_a_name_that_would_mislead_is_refused(name):
    with pytest.raises(EditError):
        CustomSlider(name, (0,) * 512)

from pathlib import Path

from pictures import camera_jpeg
from PIL import Image
from PySide6.QtCore import Qt

from s2flow_core.photo.photo import read_photo


def test_names_are_plain_text_and_location_is_kept_only_when_asked(
    launch, portrait, tmp_path, monkeypatch, state_folder
):
    monkeypatch.setattr("s2flow_core.models.stacks.CompactStack.fitting_steps", 1)
    source = camera_jpeg(tmp_path / "me & [*].jpg", Image.fromarray(portrait.photo.pixels))
    ui = launch()
    ui.window.files.open(Path("<h1>absent.jpg"))
    assert "<h1>absent.jpg" in ui.message()
    assert ui.window.status.textFormat() == Qt.TextFormat.PlainText
    ui.window.files.open(source)
    ui.idle()
    assert ui.window.windowHandle().title().startswith(source.name)

    ui.window.files.export_to(tmp_path / "private.jpg")
    ui.menu("Keep the location in exports")
    ui.window.files.export_to(tmp_path / "placed.jpg")
    ui.idle()
    assert not read_photo(tmp_path / "private.jpg").metadata.gps
    assert read_photo(tmp_path / "placed.jpg").metadata.gps
    assert {path.name for path in state_folder.rglob("*") if path.is_file()} <= {"settings.ini"}

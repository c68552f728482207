"""Presets, and the folders that keep them and users' own sliders."""

import json
import random

import numpy as np
import pytest

from s2flow_core import (
    SLIDERS,
    CustomSlider,
    Edit,
    EditError,
    FileError,
    Preset,
    remove_preset,
    saved_presets,
    saved_sliders,
)
from s2flow_core.document.edit import COLOURED
from s2flow_core.sliders.custom import remove_slider

TANNED = CustomSlider("tanned", (0.1,) * 512)
MASK = np.ones((512, 512), np.uint8)


def random_edit(rng):
    style = {name: rng.random() for name in rng.sample(list(SLIDERS), 4)}
    colours = {name: f"#{rng.getrandbits(24):06x}" for name in rng.sample(list(COLOURED), 2)}
    keys = [*(f"slider:{x}" for x in style), *(f"colour:{x}" for x in colours), "custom:tanned"]
    return Edit(
        mask=MASK,
        locked=MASK,
        style=style,
        colours=colours,
        custom={TANNED: rng.random()},
        amounts={key: rng.random() for key in ("paint:hair", *rng.sample(keys, 2))},
        off=set(rng.sample(keys, 2)),
        strength=rng.random(),
    )


def test_any_preset_comes_back_holds_no_face_and_sets_what_showed():
    rng = random.Random(0)
    for _ in range(20):
        source, other = random_edit(rng), random_edit(rng)
        path = (preset := Preset.of("Studio é/..", source)).save()
        assert saved_presets() == {"Studio é/..": preset} and "paint" not in path.read_text()
        bare, applied = preset.applied_to(Edit()), preset.applied_to(other)
        assert bare.values == {name: value for name, value in source.values.items() if value}
        assert bare.mask is bare.locked is None and applied.mask is other.mask
        assert applied.values.items() >= bare.values.items() and applied.strength == source.strength
        assert applied.colours.items() >= bare.colours.items()
        assert applied.amounts["paint:hair"] == other.amounts["paint:hair"]
    remove_preset("Studio é/..")
    assert not saved_presets()


def test_a_preset_replaces_the_hair_colour_and_a_slider_of_the_same_name():
    earlier = CustomSlider("tanned", (0.2,) * 512)
    edit = Edit(style={"age": 1, "hair-red": 1}, custom={earlier: 1}, colours={"hair": "#000000"})
    applied = Preset("a", {"hair-gray": 1}, {TANNED: 0.5}).applied_to(edit)
    assert (applied.style, applied.colours) == ({"age": 1, "hair-gray": 1}, {})
    assert applied.custom == {TANNED: 0.5}


def test_mistakes_are_errors_and_unreadable_files_are_left_alone(caplog):
    with pytest.raises(EditError, match="preset's name"):
        Preset("")
    with pytest.raises(EditError, match="Unknown slider"):
        Preset("a", {"beauty": 1})
    with pytest.raises(FileError, match="none of that name"):
        remove_preset("a")
    path = Preset("a").save()
    sound = json.loads(path.read_text())
    changes = [{"format": 2}, {"name": 1}, {"style": []}, {"custom": [0]}, {"strength": 10**400}]
    for index, text in enumerate(["{", "[" * 10**5, *(json.dumps(sound | x) for x in changes)]):
        path.with_name(f"{index}.json").write_text(text)
    assert list(saved_presets()) == ["a"] and len(caplog.records) == 7


def test_a_stored_slider_whose_name_is_now_built_in_lives_on(state_folder):
    def steps():
        return {name: slider.step[0] for name, slider in saved_sliders().items()}

    (folder := state_folder / "sliders").mkdir()
    for step, name in enumerate(["smile", "smile (mine)", "JAW"]):
        entry = {"format": 1, "name": name, "step": [step] * 512}
        (folder / f"shared {step}.json").write_text(json.dumps(entry))
    assert steps() == {"smile (mine 2)": 0, "smile (mine)": 1, "JAW (mine)": 2}
    remove_slider("smile (mine)")
    CustomSlider("JAW (mine)", [3] * 512).save()
    assert steps() == {"smile (mine 2)": 0, "JAW (mine)": 3}
    for name in steps():
        remove_slider(name)
    assert not list(folder.iterdir())

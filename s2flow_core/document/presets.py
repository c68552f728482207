"""Named settings that suit any face, and the folder that keeps them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..named_files import Json, NamedFiles
from ..sliders.custom import CustomSlider
from ..sliders.table import HAIR_COLOURS
from .edit import Edit

FORMAT = 1

_SETTINGS = ("style", "custom", "colours", "amounts", "strength")
HAIR_COLOUR_KEYS = {"colour:hair", *(f"slider:{name}" for name in HAIR_COLOURS)}


@dataclass(frozen=True)
class Preset:
    """Those fields of an Edit that hold nothing of a face."""

    name: str
    style: Mapping[str, float] = field(default_factory=dict)
    custom: Mapping[CustomSlider, float] = field(default_factory=dict)
    colours: Mapping[str, str] = field(default_factory=dict)
    amounts: Mapping[str, float] = field(default_factory=dict)
    strength: float = 1.0

    def __post_init__(self) -> None:
        check_preset_name(self.name)
        checked = self._edit()
        for name in _SETTINGS:
            object.__setattr__(self, name, getattr(checked, name))

    @classmethod
    def of(cls, name: str, edit: Edit) -> "Preset":
        """Without the entries that are switched off, and the sliders at 0."""
        style = {k: v for k, v in edit.style.items() if v and edit.share(f"slider:{k}")}
        custom = {k: v for k, v in edit.custom.items() if v and edit.share(f"custom:{k.name}")}
        colours = {k: v for k, v in edit.colours.items() if edit.share(f"colour:{k}")}
        keys = keys_of(Edit(style=style, custom=custom, colours=colours))
        amounts = {k: v for k, v in edit.amounts.items() if k in keys}
        return cls(name, style, custom, colours, amounts, edit.strength)

    def applied_to(self, edit: Edit) -> Edit:
        """What it sets is set and switched on, and the rest stays. Hair colour is one setting."""
        own = self._edit()
        replaced = HAIR_COLOUR_KEYS if keys_of(own) & HAIR_COLOUR_KEYS else set()
        style = {k: v for k, v in edit.style.items() if f"slider:{k}" not in replaced}
        colours = {k: v for k, v in edit.colours.items() if f"colour:{k}" not in replaced}
        edit = replace(edit, style=style, colours=colours, strength=self.strength)
        return with_settings(edit, own)

    def save(self) -> Path:
        """Among the user's presets, in place of one of the same name."""
        custom = [slider.to_json() | {"value": value} for slider, value in self.custom.items()]
        tables = {name: dict(getattr(self, name)) for name in ("style", "colours", "amounts")}
        entry = {"name": self.name, **tables, "strength": self.strength, "custom": custom}
        return _FILES.save(entry)

    def _edit(self) -> Edit:
        return Edit(**{name: getattr(self, name) for name in _SETTINGS})


def with_settings(edit: Edit, new: Edit) -> Edit:
    """With another's sliders, colours and parts set too, each as strong and as on as there."""
    keys = keys_of(new)
    custom = {k: v for k, v in edit.custom.items() if f"custom:{k.name}" not in keys}
    return replace(
        edit,
        style={**edit.style, **new.style},
        custom={**custom, **new.custom},
        colours={**edit.colours, **new.colours},
        parts={**edit.parts, **new.parts},
        amounts={k: v for k, v in edit.amounts.items() if k not in keys} | dict(new.amounts),
        off=(edit.off - keys) | new.off,
    )


def keys_of(edit: Edit) -> set[str]:
    """Of its sliders, colours and parts."""
    return {
        *(f"slider:{name}" for name in edit.style),
        *(f"custom:{slider.name}" for slider in edit.custom),
        *(f"colour:{name}" for name in edit.colours),
        *(f"part:{name}" for name in edit.parts),
    }


def _from_json(entry: Json) -> Preset:
    settings = {name: entry[name] for name in _SETTINGS}
    settings["custom"] = {CustomSlider.from_json(each): each["value"] for each in entry["custom"]}
    return Preset(entry["name"], **settings)


_FILES: NamedFiles[Preset] = NamedFiles("preset", FORMAT, _from_json)
check_preset_name, saved_presets, remove_preset = _FILES.check_name, _FILES.saved, _FILES.remove

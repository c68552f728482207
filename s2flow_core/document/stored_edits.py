"""Edits as a project holds them: JSON that refers to masks, parts, looks and sliders by number.

What several edits share is stored once, and is one object again when they are read.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Container, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from ..box import Box
from ..masks.borrowing import BorrowedPart
from ..named_files import Json
from ..sliders.custom import CustomSlider
from .edit import LAYERS, Edit, Look
from .members import Members, png_of

T = TypeVar("T")

_TABLES = ("style", "colours", "amounts")
_PICTURES: WeakKeyDictionary[BorrowedPart, bytes] = WeakKeyDictionary()  # for every autosave


class EditWriter:
    def __init__(self) -> None:
        self.members: dict[str, bytes] = {}
        self._numbers: dict[str, dict[Hashable, int]] = defaultdict(dict)

    def entry(self, edit: Edit) -> Json:
        layers = {name: getattr(edit, name) for name in LAYERS}
        return {
            **{name: None if x is None else self._mask(x) for name, x in layers.items()},
            **{name: dict(getattr(edit, name)) for name in _TABLES},
            "custom": [{"slider": self._slider(k), "value": v} for k, v in edit.custom.items()],
            "parts": {name: self._part(part) for name, part in edit.parts.items()},
            "look": edit.look and self._look(edit.look),
            "off": sorted(edit.off),
            "strength": edit.strength,
        }

    def _mask(self, mask: np.ndarray) -> int:
        return self._once("masks", hashlib.sha256(mask.data).digest(), png=lambda: png_of(mask))

    def _slider(self, slider: CustomSlider) -> int:
        return self._once("sliders", slider, json=lambda: _text(slider.to_json()))

    def _look(self, look: Look) -> int:
        entry = {"w": look.w.tolist(), "mask": self._mask(look.mask)}
        return self._once("looks", look, json=lambda: _text(entry))

    def _part(self, part: BorrowedPart) -> int:
        if part not in _PICTURES:
            _PICTURES[part] = png_of(part.picture)
        entry = {"box": part.box, "mask": self._mask(part.mask)}
        return self._once("parts", part, json=lambda: _text(entry), png=lambda: _PICTURES[part])

    def _once(self, folder: str, key: Hashable, **contents: Callable[[], bytes]) -> int:
        """Its number in the folder. `contents` make its members, by suffix."""
        numbers = self._numbers[folder]
        if key not in numbers:
            numbers[key] = len(numbers)
            for suffix, content in contents.items():
                self.members[f"{folder}/{numbers[key]}.{suffix}"] = content()
        return numbers[key]


class EditReader:
    def __init__(self, members: Members) -> None:
        self._members = members
        self._read: dict[str, Any] = {}

    def edit(self, entry: Json) -> Edit:
        layers = {name: entry[name] for name in LAYERS}
        fields: Json = {name: None if x is None else self._mask(x) for name, x in layers.items()}
        fields |= {name: entry[name] for name in (*_TABLES, "off", "strength")}
        return Edit(
            custom={self._slider(each["slider"]): each["value"] for each in entry["custom"]},
            parts={name: self._once("parts", x, self._part) for name, x in entry["parts"].items()},
            look=None if entry["look"] is None else self._once("looks", entry["look"], self._look),
            **fields,
        )

    def early_edit(
        self, face: Json, folder: str, w: np.ndarray | None, own: Container[str]
    ) -> Edit:
        """Of formats 1 to 4, where it lies in its face. `own` are the project's sliders' names."""
        names = [name for name in ("mask", "corrected", "locked", "look") if name in face["layers"]]
        layers: Json = {name: self._members.mask(f"{folder}/{name}.png") for name in names}
        if "look" in layers:
            layers["look"] = Look(np.asarray(w), layers["look"])
        custom = {CustomSlider.from_json(x, own): x["value"] for x in face.get("custom", ())}
        return Edit(style=face["style"], custom=custom, strength=face["strength"], **layers)

    def _mask(self, number: int) -> np.ndarray:
        return self._once("masks", number, lambda stem: self._members.mask(f"{stem}.png"))

    def _slider(self, number: int) -> CustomSlider:
        read = self._members.json
        return self._once("sliders", number, lambda x: CustomSlider.from_json(read(f"{x}.json")))

    def _look(self, stem: str) -> Look:
        entry = self._members.json(f"{stem}.json")
        return Look(entry["w"], self._mask(entry["mask"]))

    def _part(self, stem: str) -> BorrowedPart:
        entry, picture = self._members.json(f"{stem}.json"), self._members.picture(f"{stem}.png")
        return BorrowedPart(picture, Box(*entry["box"]), self._mask(entry["mask"]))

    def _once(self, folder: str, number: int, read: Callable[[str], T]) -> T:
        if (stem := f"{folder}/{number:d}") not in self._read:
            self._read[stem] = read(stem)
        return self._read[stem]


def _text(entry: Json) -> bytes:
    return json.dumps(entry).encode()

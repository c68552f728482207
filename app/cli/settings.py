"""What the options of `s2flow edit` and `s2flow preset save` ask of a face."""

from __future__ import annotations

import os
import re
from argparse import Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from s2flow_core import BorrowedPart, Edit, EditError, saved_presets, saved_sliders
from s2flow_core.document.presets import keys_of, with_settings
from s2flow_core.masks.parts import check_part
from s2flow_core.photo.face import Face
from s2flow_core.photo.photo import read_photo

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.document.portrait import ParsedFace


class Settings:
    """Making one checks the options, and needs no models."""

    def __init__(self, options: Namespace) -> None:
        own, presets = saved_sliders(), saved_presets() if options.preset else {}
        for name in set(options.preset) - set(presets):
            yours = f"Yours are {', '.join(presets)}." if presets else "You have saved none."
            raise EditError(f"There is no preset {name!r}. {yours}")
        self._presets = [presets[name] for name in options.preset]
        self._set = Edit(
            style={name: value for name, value in options.set if name not in own},
            custom={own[name]: value for name, value in options.set if name in own},
            colours=dict(options.colour),
        )
        self._amounts, self._strength = dict(options.amount), options.strength
        self._on, self._off = set(options.on), set(options.off)
        for key in self._on & self._off:
            raise EditError(f"{key} cannot be both --on and --off.")
        self.switched = {*self._on, *self._off, *self._amounts}
        self.keys = keys_of(self.applied_to(Edit(off=self._on)))  # of the entries that it adds

    def applied_to(self, edit: Edit, parts: dict[str, BorrowedPart] | None = None) -> Edit:
        for preset in self._presets:
            edit = preset.applied_to(edit)
        edit = with_settings(edit, replace(self._set, parts=parts or {}))
        return replace(
            edit,
            amounts={**edit.amounts, **self._amounts},
            off=(edit.off - self._on) | self._off,
            strength=edit.strength if self._strength is None else self._strength,
        )


def check_entries(switched: set[str], keys: set[str]) -> None:
    for key in sorted(switched - keys):
        known = f"Its entries are {', '.join(sorted(keys))}." if keys else "It has none."
        raise EditError(f"The edit has no entry {key}. {known}")


class Lender:
    """The photo of one --part. Its faces are found and labelled once for a whole batch."""

    def __init__(self, part: str, source: str) -> None:
        check_part(part)
        numbered = not os.path.lexists(source) and re.fullmatch("(.+)@([0-9]{1,9})", source)
        self._part, self._number = part, int(numbered[2]) if numbered else None
        self.photo = read_photo(numbered[1] if numbered else source)
        self._faces: list[Face] = []
        self._lent: dict[int | None, BorrowedPart] = {}

    def lend(self, editor: Editor, onto: ParsedFace) -> BorrowedPart:
        self._faces = self._faces or editor.find_faces(self.photo)
        number = self._number
        if number is None:
            number = onto.lender_among(self._faces, self.photo, self._part)
        if number not in self._lent:
            parsed = editor.parse(self.photo, number, self._faces)
            try:
                self._lent[number] = parsed.part(self._part)
            except EditError as error:
                raise EditError(f"Cannot take a part from {self.photo.path}. {error}") from None
        return self._lent[number]

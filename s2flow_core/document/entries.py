"""The list of what has been done to a face."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..masks.parts import split_by_part
from ..sliders.table import SLIDERS
from .edit import COLOURED, Edit


class Entry(NamedTuple):
    """`key` is what an Edit's `amounts` and `off` know it by."""

    key: str
    title: str
    on: bool
    amount: float


def entries_of(edit: Edit, parsed: np.ndarray) -> list[Entry]:
    """`parsed` is the portrait's wide mask."""
    titles = {"look": "Another face's style"} if edit.look else {}
    titles |= {f"part:{name}": f"Borrowed {name}" for name in edit.parts}
    titles |= {f"paint:{name}": f"Painted {name}" for name in _painted_parts(edit, parsed)}
    titles |= {f"slider:{k}": x.title for k, x in SLIDERS.items() if edit.style.get(k)}
    titles |= {f"custom:{x.name}": x.name for x, value in edit.custom.items() if value}
    titles |= {f"colour:{name}": f"{COLOURED[name]} colour" for name in edit.colours}
    return [
        Entry(key, title, key not in edit.off, edit.amounts.get(key, 1))
        for key, title in titles.items()
    ]


def without_entry(edit: Edit, parsed: np.ndarray, key: str) -> Edit:
    kind, _, name = key.partition(":")
    if kind == "paint" and (region := _painted_parts(edit, parsed).get(name)) is not None:
        labels = np.where(region, edit.unpainted(parsed), edit.painted_over(parsed))
        edit = edit.repainted(labels, parsed)
    return replace(
        edit,
        look=None if key == "look" else edit.look,
        parts={k: v for k, v in edit.parts.items() if f"part:{k}" != key},
        style={k: v for k, v in edit.style.items() if f"slider:{k}" != key},
        custom={k: v for k, v in edit.custom.items() if f"custom:{k.name}" != key},
        colours={k: v for k, v in edit.colours.items() if f"colour:{k}" != key},
        amounts={k: v for k, v in edit.amounts.items() if k != key},
        off=edit.off - {key},
    )


def _painted_parts(edit: Edit, parsed: np.ndarray) -> dict[str, np.ndarray]:
    if edit.mask is None and edit.overpaint is None:
        return {}
    return split_by_part(edit.unpainted(parsed), edit.painted_over(parsed))

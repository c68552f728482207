"""Contact sheets: for each kind of edit, some ordinary cases and the worst ones."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from ..labels import PALETTE
from .quality import FULL, NOTHING, Result

_ORDINARY, _WORST = 3, 2


def write_sheets(results: Sequence[Result], folder: Path) -> None:
    for benchmark, kind in dict.fromkeys((result.benchmark, result.kind) for result in results):
        cases = [r for r in results if (r.benchmark, r.kind) == (benchmark, kind)]
        rows = {case.name: _row(case, "") for case in cases[:_ORDINARY]}
        for measure, sign in (("following", 1), ("identity distance", -1), ("LPIPS", -1)):
            measured = [case for case in cases if measure in case.outcomes[FULL].measures]
            measured.sort(key=lambda case: sign * case.outcomes[FULL].measures[measure])
            rows |= {case.name: _row(case, f": worst {measure}") for case in measured[:_WORST]}
        name = f"{benchmark} {kind}.jpg".lower().replace(" ", "-")
        Image.fromarray(np.vstack(list(rows.values()))).save(folder / name, quality=92)


def _row(case: Result, remark: str) -> np.ndarray:
    tiles = [_captioned(case.outcomes[NOTHING].tile, case.name + remark)]
    tiles.append(_captioned(PALETTE[case.painted], "painted mask"))
    for method, outcome in case.outcomes.items():
        if method != NOTHING:
            tiles.append(_captioned(outcome.tile, f"{method} {outcome.measures['following']:.2f}"))
    return np.hstack(tiles)


def _captioned(pixels: np.ndarray, text: str) -> np.ndarray:
    image = Image.fromarray(pixels)
    ImageDraw.Draw(image).text((4, 2), text, "white", stroke_width=1, stroke_fill="black")
    return np.asarray(image)

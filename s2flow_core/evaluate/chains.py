"""Edits in a row: the paper's, each from the last one's latent, and ours, each from the photo."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from ..document.edit import Edit
from ..document.portrait import Portrait
from ..editor import Editor
from ..imageops.filters import resized
from ..labels import MASK_SIDE
from ..masks.measures import following
from ..nets.latent import as_rows
from .comparison import Comparison
from .panel import Panel
from .report import Row
from .strokes import STROKES

_STEPS = ("glasses on", "fringe", "glasses off", "smile", "all taken back")


def measure_chains(
    editor: Editor, panel: Panel, portraits: Iterable[Portrait], count: int, seed: int
) -> list[Row]:
    """The sequence of the paper's figure 8, and then the first mask again, which shows drift."""
    rng = np.random.default_rng(seed)
    comparisons: dict[tuple[str, str], Comparison] = defaultdict(lambda: Comparison(panel))
    suited = ((face, masks) for face in portraits if (masks := _sequence(face.mask, rng)))
    for portrait, masks in islice(suited, count):
        before = panel.read(portrait.crop)
        previous = [portrait.mask, *masks[:-1]]
        steps = zip(_STEPS, previous, masks, _edited(editor, portrait, masks), strict=True)
        for step, last, mask, crops in steps:
            for method, crop in crops.items():
                after = panel.read(crop)
                followed = following(last, mask, after.mask)
                comparisons[step, method].add(before, after, mask, following=followed)
    return [
        {"step": step, "method": method} | comparison.row()
        for (step, method), comparison in comparisons.items()
    ]


def _sequence(start: np.ndarray, rng: np.random.Generator) -> list[np.ndarray] | None:
    glasses, fringe, smile = (STROKES[kind](start, rng) for kind in ("glasses", "fringe", "smile"))
    if glasses is None or fringe is None or smile is None:
        return None
    both, smiling = (np.where(mask != start, mask, fringe) for mask in (glasses, smile))
    return [glasses, both, fringe, smiling, start]


def _edited(
    editor: Editor, portrait: Portrait, masks: list[np.ndarray]
) -> Iterator[dict[str, np.ndarray]]:
    models, flow = editor.models, editor.models.flow
    style = first_style = flow.encode(models.tensor(portrait.fit.w), models.embed(portrait.mask))
    for mask in masks:
        code = models.embed(mask)
        w = flow.decode(style, code)
        chained = models.synthesis(as_rows(w)).full
        restarted = models.synthesis(as_rows(flow.decode(first_style, code))).full
        yield {
            "paper: from the last latent": chained,
            "ours: from the first latent": restarted,
            "ours: the editor": editor.render(portrait, Edit(mask)),
        }
        # Under the painted mask this would only undo the decoding. The paper parses each picture.
        style = flow.encode(w, models.embed(models.parse(resized(chained, MASK_SIDE))))

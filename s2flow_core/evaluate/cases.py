"""The faces and edits that are measured. Every mask here is the judge's."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..document.portrait import Portrait
from ..editor import Editor
from ..errors import EditError, NoFaceError
from ..gallery import TRUNCATION, noise_from
from ..inversion.encode import generated_portrait
from ..labels import BROWS, EYES, Label
from ..masks.measures import midline_of
from ..masks.shaping import with_part_of, without
from ..models.synthesis import Synthesis
from ..nets.latent import as_rows
from .panel import Panel
from .strokes import STROKES

SMILE, GENERAL, ROUGH, REAL = "Smile benchmark", "General benchmark", "Rough strokes", "Real photos"

_DONORS, _NEAREST = 60, 8
_MIN_REPAINTED = 100
_MAX_TRIES = 400
_EDITS_PER_PHOTO = 2

Repaint = Callable[[np.ndarray], np.ndarray | None]


class Case(NamedTuple):
    benchmark: str
    kind: str
    name: str
    portrait: Portrait
    start: np.ndarray
    painted: np.ndarray


def _is_any(mask: np.ndarray) -> bool:
    return True


def _smiles(mask: np.ndarray) -> bool:
    return bool((mask == Label.MOUTH).mean() > 0.005)


def _has_glasses(mask: np.ndarray) -> bool:
    return bool((mask == Label.GLASSES).mean() > 0.025)


def _is_bare(mask: np.ndarray) -> bool:
    return bool((mask == Label.GLASSES).mean() < 0.001 and all((mask == eye).any() for eye in EYES))


def opened(editor: Editor, paths: Sequence[Path]) -> Iterator[Portrait]:
    for path in paths:
        try:
            portrait = editor.open(path)
        except NoFaceError as error:
            print(error, file=sys.stderr)
            continue
        if obstacle := portrait.obstacle():
            print(f"{path}: {obstacle}", file=sys.stderr)
        else:
            yield portrait


class Cases:
    def __init__(self, editor: Editor, panel: Panel, seed: int, size: int) -> None:
        self._editor, self._panel, self._rng = editor, panel, np.random.default_rng(seed)
        self._noise = noise_from(editor.models, seed)
        # Each kind: its benchmark, the faces that it suits, and the edit.
        self.kinds: dict[str, tuple[str, Callable[[np.ndarray], bool], Repaint]] = {
            "smile": (SMILE, lambda mask: not _smiles(mask), partial(self._swap, "mouth", _smiles)),
            **{
                part: (GENERAL, suits, partial(self._swap, part, suits))
                for part, suits in (("mouth", _is_any), ("nose", _is_bare), ("brows", _is_bare))
            },
            "glasses off": (
                GENERAL,
                _has_glasses,
                lambda mask: without(mask, mask == Label.GLASSES),
            ),
            "glasses on": (GENERAL, _is_bare, partial(self._swap, "glasses", _has_glasses)),
            "hair": (GENERAL, _is_any, partial(self._swap, "hair", _is_any)),
            **{
                f"painted {name}": (ROUGH, _is_any, partial(self._stroke, name)) for name in STROKES
            },
        }
        self._donor_count = min(_DONORS, max(3, size))

    @cached_property
    def _donors(self) -> list[np.ndarray]:
        count = self._donor_count
        wanted = (*[_is_any] * count, *[_has_glasses] * (1 + count // 5), _smiles, _is_bare)
        return [self._panel.parse(next(self._syntheses(suits)).full) for suits in wanted]

    def faces(self) -> Iterator[Portrait]:
        return (x for x in map(self.portrait_of, self._syntheses(_is_any)) if not x.obstacle())

    def generated(self, count: int) -> Iterator[Case]:
        """A new face for each case, taking the kinds in turn."""
        for index, (kind, (benchmark, suits, _)) in enumerate(
            islice(cycle(self.kinds.items()), count)
        ):
            for synthesis in self._syntheses(suits):
                start = self._panel.parse(synthesis.full)
                if (painted := self._paint(kind, start)) is not None:
                    yield Case(
                        benchmark,
                        kind,
                        f"face {index}",
                        self.portrait_of(synthesis),
                        start,
                        painted,
                    )
                    break

    def real(self, paths: Sequence[Path]) -> Iterator[Case]:
        """Each photo gets those of the kinds that suit it which have had the fewest cases."""
        counts = dict.fromkeys(self.kinds, 0)
        for portrait in opened(self._editor, paths):
            assert portrait.photo.path
            start = self._panel.parse(portrait.crop)
            masks = (
                (kind, self._paint(kind, start)) for kind in sorted(counts, key=counts.__getitem__)
            )
            suited = ((kind, mask) for kind, mask in masks if mask is not None)
            for kind, painted in islice(suited, _EDITS_PER_PHOTO):
                counts[kind] += 1
                yield Case(REAL, kind, portrait.photo.path.name, portrait, start, painted)

    def portrait_of(self, synthesis: Synthesis) -> Portrait:
        """As in the paper, a generated face's latent is known."""
        return generated_portrait(self._editor.models, synthesis.latent)

    def _syntheses(self, suits: Callable[[np.ndarray], bool]) -> Iterator[Synthesis]:
        models = self._editor.models
        for noise in islice(self._noise, _MAX_TRIES):
            synthesis = models.synthesis(as_rows(models.generator.sample(noise, TRUNCATION)))
            if suits(synthesis.labels):
                yield synthesis
        raise EditError("These models draw no face that suits one of the edits.")

    def _paint(self, kind: str, start: np.ndarray) -> np.ndarray | None:
        _, suits, repaint = self.kinds[kind]
        painted = repaint(start) if suits(start) else None
        return (
            painted if painted is not None and (painted != start).sum() >= _MIN_REPAINTED else None
        )

    def _stroke(self, name: str, mask: np.ndarray) -> np.ndarray | None:
        return STROKES[name](mask, self._rng)

    def _swap(
        self, part: str, lends: Callable[[np.ndarray], bool], mask: np.ndarray
    ) -> np.ndarray | None:
        """The donor is one of those nearest in pose."""
        turn = midline_of(mask)
        whole = (
            d for d in self._donors if part != "brows" or all((d == b).sum() > 300 for b in BROWS)
        )
        donors = sorted(filter(lends, whole), key=lambda d: abs(midline_of(d) - turn))
        try:
            return with_part_of(mask, donors[self._rng.integers(len(donors[:_NEAREST]))], part)
        except ValueError:  # no donor, or one that shows no such part
            return None

"""Results as tables, which print as Markdown and save as JSON."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

import numpy as np

from .cases import GENERAL, REAL, SMILE
from .metrics import frechet, mean_iou
from .quality import FULL, NOTHING, Result

Row = dict[str, object]
Tables = dict[str, list[Row]]

_PAPER = "the paper, as published (other networks)"
_PUBLISHED: dict[str, Row] = {
    SMILE: {
        "mIoU": 0.77,
        "accuracy": 0.95,
        "LPIPS": 0.14,
        "identity distance": 0.15,
        "Fréchet": 26.65,
    },
    GENERAL: {
        "mIoU": 0.78,
        "accuracy": 0.94,
        "LPIPS": 0.12,
        "identity distance": 0.10,
        "Fréchet": 26.75,
    },
}
_USUAL = ("following", "mIoU", "accuracy", "LPIPS", "identity distance")
_FAIRNESS = ("following", "identity distance", "skin lightening", "gender shift")


def quality_tables(results: Sequence[Result]) -> Tables:
    generated = [result for result in results if result.benchmark != REAL]
    parts = {"All generated faces": generated} | _grouped(results, lambda r: [r.benchmark])
    tables: Tables = {}
    for title, part in parts.items():
        if not part:
            continue
        methods = list(part[0].outcomes)
        tables[title] = [{"method": m} | _summary(part, m, (*_USUAL, "Fréchet")) for m in methods]
        if title in _PUBLISHED:
            tables[title].append({"method": _PAPER} | _PUBLISHED[title])
    for title, part in (("Generated faces", generated), (REAL, parts.get(REAL, []))):
        if part:
            tables[f"{title}, by edit"] = [
                {"edit": kind, "method": method} | _summary(cases, method, _USUAL)
                for kind, cases in _grouped(part, lambda r: [r.kind]).items()
                for method in part[0].outcomes
            ]
            tables[f"{title}, by group"] = [
                {"group": group, "method": method} | _summary(cases, method, _FAIRNESS)
                for group, cases in sorted(_grouped(part, lambda r: r.groups).items())
                for method in sorted(part[0].outcomes, key=lambda method: method != FULL)
            ]
    return tables


def markdown(tables: Tables) -> str:
    lines = []
    for title, rows in tables.items():
        columns = list(dict.fromkeys(column for row in rows for column in row))
        cells = [[_cell(row.get(column, "")) for column in columns] for row in rows]
        table = (f"| {' | '.join(line)} |" for line in (columns, ["---"] * len(columns), *cells))
        lines += [f"## {title}", "", *table, ""]
    return "\n".join(lines)


def _cell(value: object) -> str:
    return f"{value:.{3 if abs(value) < 2 else 1}f}" if isinstance(value, float) else str(value)


def _grouped(
    results: Iterable[Result], keys: Callable[[Result], Iterable[str]]
) -> dict[str, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        for key in keys(result):
            groups[key].append(result)
    return groups


def _summary(results: Sequence[Result], method: str, columns: Sequence[str]) -> Row:
    outcomes = [result.outcomes[method] for result in results]
    row = {key: fmean(o.measures[key] for o in outcomes) for key in outcomes[0].measures}
    row["mIoU"] = mean_iou(np.sum([outcome.confusion for outcome in outcomes], axis=0))
    if "Fréchet" in columns:
        unedited = np.array([result.outcomes[NOTHING].features for result in results])
        row["Fréchet"] = frechet(unedited, np.array([outcome.features for outcome in outcomes]))
    return {"cases": len(results), **{column: row[column] for column in columns if column in row}}

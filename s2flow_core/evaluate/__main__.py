"""Measure the models. Each cell is a mean, with the number of cases in brackets."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from ..editing.editor import Editor
from ..errors import S2FlowError
from ..models.weight_files import load_network, place
from ..nets.flow import Flow
from .generated import measure_flows
from .metrics import Identity, Measurement
from .parser import measure_parser
from .photos import measure_photos


def _parse(argv: list[str] | None) -> argparse.Namespace:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--weights", type=Path, metavar="DIR")
    shared.add_argument("--device")
    shared.add_argument("--seed", type=int, default=2022)
    parser = argparse.ArgumentParser(prog="python -m s2flow_core.evaluate", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    add = commands.add_parser(
        "flow", parents=[shared], help="the flow alone, on generated faces"
    ).add_argument
    add("--faces", type=int, default=200)
    add(
        "--baseline",
        type=Path,
        metavar="FILE",
        help="such as a run's work/flow-gaussian.safetensors",
    )
    add = commands.add_parser(
        "photos", parents=[shared], help="exported edits of real photos"
    ).add_argument
    add("photos", type=Path, nargs="+", metavar="PHOTO")
    add("--identity", type=Path, metavar="FILE", help="an ONNX face recogniser for 112 px crops")
    add("--sheets", type=Path, metavar="DIR", help="write each photo's edits side by side")
    add = commands.add_parser(
        "parser", parents=[shared], help="the parser, on labelled photos"
    ).add_argument
    add("labelled", type=Path, metavar="DIR")
    return parser.parse_args(argv)


def _measure(options: argparse.Namespace) -> Iterable[Measurement]:
    editor = Editor(options.weights, options.device)
    models = editor.models
    if options.command == "parser":
        return measure_parser(models, options.labelled)
    if options.command == "photos":
        identity = Identity(options.identity) if options.identity else None
        return measure_photos(editor, options.photos, identity, options.sheets, options.seed)
    flows = {"flow": models.flow}
    if options.baseline:
        flows["baseline"] = place(load_network(Flow, options.baseline), models.device)
    return measure_flows(models, flows, options.faces, options.seed)


def _table(measurements: Iterable[Measurement]) -> str:
    rows: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row, column, value in measurements:
        rows[row][column].append(value)
    columns = list(dict.fromkeys(column for cells in rows.values() for column in cells))
    lines = [["", *columns], ["---"] * (len(columns) + 1)]
    for row, cells in sorted(rows.items()):
        means = (f"{fmean(cells[c]):.3f} ({len(cells[c])})" if cells[c] else "" for c in columns)
        lines.append([row, *means])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main(argv: list[str] | None = None) -> int:
    try:
        print(_table(_measure(_parse(argv))))
    except S2FlowError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

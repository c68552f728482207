"""Measure the editor's quality and speed."""

import argparse
import json
import sys
from functools import partial
from itertools import chain, islice
from pathlib import Path

import torch
from tqdm import tqdm

from ..document.portrait import Portrait
from ..editor import Editor
from ..errors import EditError, FileError, S2FlowError
from ..models.outside import YUNET
from ..models.stylegan2_files import MODEL_SETS
from ..models.weight_files import load_network, place
from ..nets.flow import Flow
from ..photo.locate import Parse
from ..train.data import list_photos
from .cases import Cases, opened
from .chains import measure_chains
from .clips import measure_clips
from .codes import measure_codes
from .faces import measure_detector
from .interpolation import measure_interpolation, positives_means
from .panel import Panel
from .parser import mask_of_crop, measure_parsers
from .person import measure_hair_masks, measure_intruders, measure_refusals
from .quality import measure_cases
from .realism import measure_hair, measure_likeness, measure_years
from .report import Tables, markdown, quality_tables
from .sheets import write_sheets
from .showcase import write_showcase
from .sliders import measure_sliders
from .speed.benchmark import measure_speed


def _rival(text: str) -> tuple[str, Path]:
    name, _, folder = text.rpartition("=")
    return name or folder, Path(folder)


def _parse(argv: list[str] | None) -> argparse.Namespace:
    shared, identified = (argparse.ArgumentParser(add_help=False) for _ in range(2))
    add = shared.add_argument
    add("--weights", type=Path, metavar="DIR")
    add("--models", choices=MODEL_SETS, default="compact")
    add("--device")
    add("--seed", type=int, default=2022)
    add("--out", type=Path, metavar="DIR", default=Path("evaluation"), help="for JSON and sheets")
    add = identified.add_argument
    add("--identity", type=Path, metavar="FILE", help="ArcFace's IR-SE50, or an ONNX recogniser")
    judged = argparse.ArgumentParser(add_help=False, parents=[identified])
    add = judged.add_argument
    add("--photos", type=Path, metavar="DIR", help="real photos to edit too")
    add("--most-photos", type=int, metavar="N", help="only the first N of them, by name")
    add("--inception", type=Path, metavar="FILE", help="the Inception weights of FID")
    parser = argparse.ArgumentParser(prog="python -m s2flow_core.evaluate", description=__doc__)
    command = parser.add_subparsers(dest="command", required=True).add_parser
    add = command("quality", parents=[shared, judged], help="mask edits").add_argument
    add("--faces", type=int, default=330, metavar="N", help="generated faces (default: 330)")
    add("--rival", type=_rival, action="append", default=[], metavar="[NAME=]RUN",
        help="a training run whose flow gets a row, such as one of --preset paper")  # fmt: skip
    add = command("sliders", parents=[shared, judged], help="slider edits").add_argument
    add("--faces", type=int, default=10, metavar="N", help="generated faces (default: 10)")
    about = "the paper's style interpolation and chained edits, beside ours"
    add = command("paper", parents=[shared, identified], help=about).add_argument
    add("--faces", type=int, default=10, metavar="N", help="generated faces (default: 10)")
    add("--samples", type=int, default=500, metavar="N", help="to find positives among")
    add = command("realism", parents=[shared, judged], help="edits of real photos").add_argument
    add("--clips", type=Path, metavar="DIR", help="MP4 clips of one face each, for pairs of frames")
    add = command("parser", parents=[shared], help="the parser and the judge").add_argument
    add("labelled", type=Path, metavar="DIR")
    add = command("person", parents=[shared], help="whole hair, and nobody else's").add_argument
    add("labelled", type=Path, metavar="DIR", help="aligned photos with masks")
    add("--hair", type=Path, metavar="DIR", help="photos with hair masks, named as Figaro1k's")
    add("--occluders", type=Path, metavar="DIR", help="cut-outs that training never saw")
    add("--most-photos", type=int, metavar="N", default=100)
    add = command("faces", parents=[shared], help="the detector, beside YuNet").add_argument
    add("folder", type=Path, metavar="DIR", help="photos of groups")
    command("showcase", parents=[shared], help="pictures of the paper's other results")
    add = command("codes", parents=[shared], help="the flow on real e4e codes").add_argument
    add("folder", type=Path, metavar="DIR", help="w_plus.npy, and pictures from 0.jpg on")
    add = command("speed", parents=[shared], help="times, beside the peer's").add_argument
    add("--photo", type=Path, help="a portrait to scale to each size (default: a generated one)")
    add("--rounds", type=int, default=7, metavar="N")
    add("--avx2", action="store_true", help="hold both to AVX2 and float32, as most laptops are")
    return parser.parse_args(argv)


@torch.no_grad()
def _measure(options: argparse.Namespace) -> Tables:
    if options.command == "speed":
        return measure_speed(options)
    editor = Editor(options.weights, options.device, models=options.models)
    device = editor.models.device
    if options.command == "showcase":
        return {"Pictures": [{"file": str(path)} for path in write_showcase(editor, options.out)]}
    if options.command == "codes":
        return {"e4e codes": measure_codes(editor.models, options.folder, options.seed)}
    if options.command == "faces":
        return {"Faces": measure_detector(editor, options.folder, YUNET.path(options.weights))}
    if options.command == "person":
        sources = options.labelled, options.occluders, options.most_photos, options.seed
        hair = {"Hair": measure_hair_masks(editor, options.hair)} if options.hair else {}
        return hair | {
            "Pixels that are not the person's": measure_intruders(editor, *sources),
            "Refused": measure_refusals(editor, options.labelled),
        }
    if options.command == "parser":
        parsers: dict[str, Parse] = {
            "the editor's mask": partial(mask_of_crop, editor.models),
            "parser": editor.models.parse,
            "judge": Panel(device, options.weights).parse,
        }
        return {"Against annotators' masks": measure_parsers(parsers, options.labelled)}
    if options.command == "paper":
        return _paper(editor, Panel(device, options.weights, options.identity), options)

    photos = list_photos(options.photos)[: options.most_photos] if options.photos else []
    panel = Panel(device, options.weights, options.identity, options.inception)
    named = _networks(panel)
    if options.command == "realism":
        return _realism(editor, panel, list(opened(editor, photos)), options.clips) | named
    cases = Cases(editor, panel, options.seed, options.faces)
    if options.command == "sliders":
        portraits = chain(islice(cases.faces(), options.faces), opened(editor, photos))
        bar = tqdm(portraits, "faces", options.faces + len(photos), disable=None)
        return {"Sliders": measure_sliders(editor, panel, bar, options.out)} | named
    rivals = {
        name: place(
            load_network(Flow, path / "flow.safetensors" if path.is_dir() else path), device
        )
        for name, path in options.rival
    }
    edits = tqdm(chain(cases.generated(options.faces), cases.real(photos)), "edits", disable=None)
    results = list(measure_cases(editor, panel, edits, rivals))
    write_sheets(results, options.out)
    each = [
        {"benchmark": r.benchmark, "edit": r.kind, "face": r.name, "groups": r.groups}
        | {method: outcome.measures for method, outcome in r.outcomes.items()}
        for r in results
    ]
    (options.out / "cases.json").write_text(json.dumps(each, indent=1))
    return quality_tables(results) | named


def _networks(panel: Panel) -> Tables:
    return {"Networks": [{"measure": k, "network": v} for k, v in panel.networks.items()]}


def _paper(editor: Editor, panel: Panel, options: argparse.Namespace) -> Tables:
    count, seed = options.faces, options.seed
    if min(count, options.samples) < 1:
        raise EditError("--faces and --samples must be at least 1.")
    faces = Cases(editor, panel, seed, count).faces()
    targets = positives_means(editor.models, (seed + 1) % 2**32, options.samples)
    return {
        "Style edits": measure_interpolation(editor, panel, islice(faces, count), targets),
        "Edits in a row": measure_chains(editor, panel, faces, count, seed),
    } | _networks(panel)


def _realism(editor: Editor, panel: Panel, portraits: list[Portrait], clips: Path | None) -> Tables:
    if not (portraits or clips):
        raise FileError("Name some --photos with faces in them, or --clips.")
    measures = {"Likeness": measure_likeness, "Hair": measure_hair, "Years": measure_years}
    tables = {k: measure(editor, panel, portraits) for k, measure in measures.items() if portraits}
    return tables | ({"True frames": measure_clips(editor, panel, clips)} if clips else {})


def main(argv: list[str] | None = None) -> int:
    options = _parse(argv)
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        tables = _measure(options)
        (options.out / f"{options.command}.json").write_text(json.dumps(tables, indent=1))
    except (S2FlowError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    print(markdown(tables))
    return 0


if __name__ == "__main__":
    sys.exit(main())

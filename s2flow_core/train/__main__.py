"""Train a model set. Running the same command again resumes it."""

import argparse
import shutil
import sys
from datetime import datetime
from pathlib import Path

import torch

from ..errors import FileError, S2FlowError
from ..models.devices import choose_device
from ..models.trained import TRAINED_FILES, trained_folder
from ..shipped import WEIGHTS
from .age import train_age
from .dataset import make_dataset
from .detector import train_detector
from .directions import train_directions
from .distributed import all_gather, barrier, is_main, process_group
from .encoder import train_encoder
from .flow import train_flow
from .judge import train_judge
from .matting import train_matting
from .paper_flow import train_paper_flow
from .parser import train_parser
from .presets import PRESETS
from .readout import train_readout
from .run import Run
from .segmenter import train_segmenter
from .sliders import train_sliders
from .steps import train_steps

STAGES = {
    "parser": train_parser,
    "readout": train_readout,
    "dataset": make_dataset,
    "encoder": train_encoder,
    "flow": train_flow,
    "sliders": train_sliders,
    "judge": train_judge,
    "steps": train_steps,
    "age": train_age,
    "directions": train_directions,
    "segmenter": train_segmenter,
    "detector": train_detector,
    "matting": train_matting,
}
_STAGES_OF = {"compact": tuple(STAGES), "stylegan2": ("parser", "dataset", "flow", "sliders")}
_NEEDS = {
    "parser": "labelled",
    "judge": "labelled",
    "steps": "attributes",
    "age": "ages",
    "detector": "scenes",
    "segmenter": "hair",
    "matting": "hair",
}
_PATHS = (
    "weights",
    "labelled",
    "validation",
    "photos",
    "attributes",
    "ages",
    "hair",
    "unaligned",
    "covered",
    "occluders",
    "scenes",
)
_SETTINGS = ("models", "minutes", "compile", "fine_tune", "seed")


def _parse(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m s2flow_core.train", description=__doc__)
    add = parser.add_argument
    add("stages", nargs="*", metavar="STAGE", help=f"any of {', '.join(STAGES)} (default: all)")
    add("--out", type=Path, metavar="DIR", help="the run's folder (default: a new one in runs/)")
    add("--preset", choices=PRESETS, default="full")
    add("--models", choices=_STAGES_OF, default="compact", help="the generator to train through")
    add("--minutes", type=float, help="train each stage this long, in place of the preset's steps")
    add("--restart", action="store_true", help="discard these stages' progress in --out")
    add("--labelled", type=Path, metavar="DIR", help="aligned photos with masks, for the parser")
    add("--validation", type=Path, metavar="DIR", help="more of those, only to validate on")
    add("--photos", type=Path, metavar="DIR", help="aligned photos, which need no masks")
    add("--attributes", type=Path, metavar="FILE", help="CelebA attributes of --photos")
    add("--ages", type=Path, metavar="DIR", help="faces framed and named as UTKFace's are")
    add("--hair", type=Path, metavar="DIR", help="any photos with hair masks, named as Figaro1k's")
    add("--unaligned", type=Path, metavar="DIR", help="any photos of people, which need no masks")
    add("--covered", type=Path, metavar="DIR", help="photos of people whose hair is covered")
    add("--occluders", type=Path, metavar="DIR", help="cut-outs to paste in front of faces")
    add("--scenes", type=Path, metavar="DIR", help="any photos, with and without people")
    add("--weights", type=Path, metavar="DIR", help="start from these, not the shipped weights")
    add("--device", help="cpu or cuda (default: cuda when present)")
    add("--fine-tune", action="store_true", help="go on from a stage's trained network")
    add("--compile", action="store_true", help="use torch.compile: pays off in long GPU runs")
    add("--seed", type=int, default=0)
    options = parser.parse_args(argv)
    if unknown := set(options.stages) - set(_STAGES_OF[options.models]):
        stages = ", ".join(_STAGES_OF[options.models])
        parser.error(f"unknown stage {unknown.pop()!r}; choose from {stages}")
    if options.device == "mps":
        parser.error("training runs on cpu or cuda")
    if options.minutes is not None and not options.minutes > 0:
        parser.error("--minutes must be more than 0")
    if options.attributes and not options.photos:
        parser.error("--attributes needs the --photos that it describes")
    if options.hair and not options.labelled:
        parser.error("--hair needs --labelled too")
    return options


def _train(options: argparse.Namespace, device: torch.device) -> None:
    out = all_gather(options.out or Path("runs") / f"{datetime.now():%Y%m%d-%H%M%S}")[0]
    if out.resolve() == WEIGHTS:
        raise FileError(f"{out} holds the shipped weights. Train into another folder.")
    paths = {name: getattr(options, name) for name in _PATHS}
    for path in paths.values():
        if path and not path.exists():
            raise FileError(f"{path} does not exist.")
    preset = PRESETS[options.preset].fitted_to(device.type, options.models)
    settings = {name: getattr(options, name) for name in _SETTINGS}
    run = Run(out, preset, device, **paths, **settings)
    torch.backends.cudnn.benchmark = True
    say = print if is_main() else lambda _: None
    say(f"Training into {out}. To resume, run this again with --out {out}")
    for number, (name, stage) in enumerate(STAGES.items()):
        if name not in (options.stages or _STAGES_OF[options.models]):
            continue
        if options.restart and is_main():
            for leftover in run.work.glob(f"{name}*"):
                shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
        barrier()
        done = run.work / f"{name}.done"
        if all_gather(done.exists())[0]:
            say(f"{name}: already done; --restart does it again.")
        elif name in _NEEDS and not paths[_NEEDS[name]]:  # a later run may bring the data
            say(f"{name}: no --{_NEEDS[name]}, so the shipped one is kept.")
        else:
            run.record(name)
            torch.manual_seed(8 * options.seed + number)
            (train_paper_flow if (name, preset.recipe) == ("flow", "paper") else stage)(run)
            barrier()
            done.touch()
    if not is_main():
        return
    for name in TRAINED_FILES:
        kept = trained_folder(run.weights) / name
        if kept.exists() and not (out / name).exists():
            shutil.copyfile(kept, out / name)
    if "flow" in options.stages and "sliders" not in options.stages:
        say(f"Done. A new flow needs new sliders: run the sliders stage with --restart --out {out}")
    else:
        say(f"Done. Try it: s2flow --weights {out} --models {options.models}")


def main(argv: list[str] | None = None) -> int:
    try:
        options = _parse(argv)
        # Not MPS, which lacks the float64 that solving for the Gaussian needs.
        device = choose_device(options.device or ("cuda" if torch.cuda.is_available() else "cpu"))
        with process_group(device) as own_device:
            _train(options, own_device)
    except (S2FlowError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""The `s2flow` command's arguments."""

import argparse
import importlib
import io
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from s2flow_core import PARTS, SLIDERS, S2FlowError
from s2flow_core.document.edit import COLOURED
from s2flow_core.document.exports import SUFFIXES
from s2flow_core.errors import is_gpu_out_of_memory
from s2flow_core.models.stylegan2_files import MODEL_SETS

Add = Callable[..., object]


class _Command(NamedTuple):
    summary: str
    runner: str  # module:function, imported only when it runs. It returns the exit status.
    arguments: tuple[Callable[[Add], None], ...] = ()


def _setting(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=NUMBER, as in age=0.5") from None


def _pair(text: str, example: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not value:
        raise argparse.ArgumentTypeError(f"{text!r} is not as in {example}")
    return name.strip(), value


def _colour(text: str) -> tuple[str, str]:
    name, colour = _pair(text, "hair=#3050b0")
    return name, "#" + colour.removeprefix("#")  # which some shells take for a comment


def _part(text: str) -> tuple[str, str]:
    return _pair(text, "glasses=other.jpg")


def _face(add: Add) -> None:
    add("--face", type=int, metavar="N", help="from 1, left to right (default: the largest)")


def _output(add: Add) -> None:
    add("-o", "--output", required=True, metavar="PATH")
    add("--force", action="store_true", help="replace an output file that exists")


def _painted(add: Add) -> None:
    add("--mask", type=Path, metavar="FILE", help="as `s2flow mask` writes it, repainted")


def _window(add: Add) -> None:
    add("photos", type=Path, metavar="PHOTO", nargs="*", help="photos, projects or folders")


def _mask(add: Add) -> None:
    add("photo", type=Path, metavar="PHOTO")


def _settings(add: Add) -> None:
    ranges = ", ".join(f"{name} ({s.low} to {s.high})" for name, s in SLIDERS.items())
    many = partial(add, action="append", default=[])
    many("--set", type=_setting, metavar="NAME=VALUE", help=f"{ranges}, or a slider of your own")
    many("--colour", "--color", type=_colour, metavar="NAME=#RRGGBB", help=", ".join(COLOURED))
    many("--preset", metavar="NAME", help="one of those that `s2flow preset` lists")
    many("--off", metavar="ENTRY", help="switch one off, such as slider:age or paint:hair")
    many("--on", metavar="ENTRY", help="switch one on again")
    many("--amount", type=_setting, metavar="ENTRY=VALUE", help="one entry's strength, 0 to 1")
    add("--strength", type=float, metavar="VALUE", help="the whole edit's, 0 to 1")


def _edit(add: Add) -> None:
    formats = [suffix[1:] for suffix in SUFFIXES["photo"]]
    add("photos", type=Path, metavar="PHOTO", nargs="+", help="or a project, or a folder of photos")
    add(
        "--part",
        type=_part,
        action="append",
        default=[],
        metavar="NAME=PHOTO[@N]",
        help=f"take {', '.join(PARTS)} from a photo, or from its face N",
    )
    add("--paste", type=Path, metavar="PROJECT", help="its active face's edit, fitted to each")
    add("--format", choices=formats, help="of files written to a folder (default: each photo's)")
    add("--quality", type=int, metavar="N", help="of JPEG and WebP, 1 to 100")
    add("--size", type=int, metavar="PIXELS", help="the longest side; it never enlarges")
    add("--keep-location", action="store_true", help="keep GPS and place names in the export")
    add("--keep-metadata", action="store_true", help="keep those, names, notes and serial numbers")


def _preset(add: Add) -> None:
    add("action", nargs="?", choices=["list", "save", "remove"], default="list")
    add("name", nargs="?", metavar="NAME")
    add("project", nargs="?", type=Path, metavar="PROJECT", help="to take the settings from")
    add("--force", action="store_true", help="replace a preset of that name")


def _sample(add: Add) -> None:
    add("--seed", type=int, default=0, metavar="N", help="which face (default: 0)")


def _slider(add: Add) -> None:
    add("action", nargs="?", choices=["list", "make", "remove"], default="list")
    add("name", nargs="?", metavar="NAME")
    add("folder", nargs="?", type=Path, metavar="FOLDER", help="photos, or with/ and without/")
    add("--force", action="store_true", help="replace a slider of that name")


def _weights(add: Add) -> None:
    add("action", nargs="?", choices=["list", "download", "verify"], default="list")
    add("names", nargs="*", metavar="NAME", help="which models (default: those of everyday use)")


_WINDOW = _Command("Open the portrait editor's window.", ".launch:run_window", (_window, _face))
_COMMANDS = {
    "mask": _Command(
        "write a photo's mask as a palette PNG of label ids, the size of the photo",
        "commands:run_mask",
        (_mask, _output, _face),
    ),
    "edit": _Command(
        "write photos with a mask, sliders, colours or parts applied, or render projects",
        "editing:run_edit",
        (_output, _edit, _settings, _painted, _face),
    ),
    "sample": _Command(
        "write a new face, optionally for a given mask",
        "commands:run_sample",
        (_output, _sample, _painted),
    ),
    "slider": _Command(
        "make a slider from example photos, or list or remove yours",
        "sliders:run_slider",
        (_slider,),
    ),
    "preset": _Command(
        "save sliders and colours under a name, or list or remove your presets",
        "presets:run_preset",
        (_preset, _settings),
    ),
    "check": _Command(
        "invert and edit a few faces, to see that the models work", "commands:run_check"
    ),
    "weights": _Command("list, download or verify the models", "weights:run_weights", (_weights,)),
    "doctor": _Command("report versions, device, Qt's libraries and models", "doctor:run_doctor"),
    "desktop": _Command("add S2-Flow to Linux's application menu", "desktop:run_desktop"),
}


def _shared_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="s2flow", add_help=False)
    add = parser.add_argument
    add("--weights", type=Path, metavar="DIR", help="trained weights, or models for use offline")
    add("--device", help="cpu, cuda or mps (default: a GPU when present)")
    add("--models", choices=MODEL_SETS, help="(default: stylegan2 on CUDA once it is checked)")
    return parser


def _parse(argv: list[str] | None) -> tuple[_Command, argparse.Namespace]:
    # A command is optional, which argparse's own subcommands cannot be beside a PHOTO.
    shared, words = _shared_options().parse_known_args(argv)
    name = words.pop(0) if words and words[0] in _COMMANDS else ""
    command = _COMMANDS.get(name, _WINDOW)
    listing = "\n".join(f"  {name:9}{each.summary}" for name, each in _COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"s2flow {name}".strip(),
        description=command.summary,
        epilog=None if name else f"commands (each takes --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        parents=[_shared_options()],
    )
    for arguments in command.arguments:
        arguments(parser.add_argument)
    return command, parser.parse_intermixed_args(words, shared)


def main(argv: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot take every name
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.filterwarnings("ignore", module="PIL")  # of sizes and odd tags, which are handled
    command, options = _parse(argv)
    module, function = command.runner.split(":")
    try:
        return getattr(importlib.import_module(f".{module}", __package__), function)(options)
    except S2FlowError as error:
        print(f"s2flow: {error}", file=sys.stderr)
    except MemoryError:
        print("s2flow: There is not enough memory.", file=sys.stderr)
    except BrokenPipeError:  # as after `| head`
        return 141
    except RuntimeError as error:
        if not is_gpu_out_of_memory(error):
            raise
        print("s2flow: The GPU ran out of memory. Go on with --device cpu.", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1

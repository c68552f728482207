"""The `s2flow` command's arguments."""

import argparse
import importlib
import io
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from s2flow_core import SLIDERS, S2FlowError
from s2flow_core.errors import is_gpu_out_of_memory
from s2flow_core.models.stylegan2_files import MODEL_SETS
from s2flow_core.photo.encode import WRITE_SUFFIXES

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


def _face(add: Add) -> None:
    add("--face", type=int, metavar="N", help="from 1, left to right (default: the largest)")


def _output(add: Add) -> None:
    add("-o", "--output", required=True, metavar="PATH")
    add("--force", action="store_true", help="replace an output file that exists")


def _painted(add: Add) -> None:
    add("--mask", type=Path, metavar="FILE", help="as `s2flow mask` writes it, repainted")


def _window(add: Add) -> None:
    add("photo", type=Path, metavar="PHOTO", nargs="?")


def _mask(add: Add) -> None:
    add("photo", type=Path, metavar="PHOTO")


def _edit(add: Add) -> None:
    ranges = ", ".join(f"{name} ({s.low} to {s.high})" for name, s in SLIDERS.items())
    formats = [suffix[1:] for suffix in WRITE_SUFFIXES]
    add("photos", type=Path, metavar="PHOTO", nargs="+", help="with several, PATH is a folder")
    add(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"{ranges}, or a slider of your own",
    )
    add("--format", choices=formats, help="of files written to a folder (default: each photo's)")
    add("--keep-location", action="store_true", help="keep GPS and place names in the export")
    add("--keep-metadata", action="store_true", help="keep those, names, notes and serial numbers")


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
        "write photos with a mask or slider values carried into them, or render projects",
        "commands:run_edit",
        (_output, _edit, _painted, _face),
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

"""The `s2flow` command's arguments."""

import argparse
import sys
from pathlib import Path

from s2flow_core import SLIDERS, S2FlowError

_COMMANDS = {
    "mask": "write a photo's mask as a palette PNG of label ids, the size of the photo",
    "edit": "write a photo with a mask or slider values carried into it, or render a project",
    "sample": "write a new face, optionally for a given mask",
}


def _setting(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=NUMBER, as in age=0.5") from None


def _shared_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="s2flow", add_help=False)
    add = parser.add_argument
    add("--weights", type=Path, metavar="DIR", help="trained weights, or models for use offline")
    add("--device", help="cpu or cuda (default: cuda when present)")
    return parser


def _parser(command: str | None) -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:8}{text}" for name, text in _COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"s2flow {command}" if command else "s2flow",
        description=_COMMANDS[command] if command else "Open the portrait editor's window.",
        epilog=None if command else f"commands (each takes --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        parents=[_shared_options()],
    )
    parser.set_defaults(command=command)
    add = parser.add_argument
    if command == "sample":
        add("--seed", type=int, default=0, metavar="N", help="which face (default: 0)")
    else:
        add("photo", type=Path, metavar="PHOTO", nargs=None if command else "?")
        add("--face", type=int, metavar="N", help="from 1, left to right (default: the largest)")
    if command:
        add("-o", "--output", type=Path, required=True, metavar="FILE")
        add("--force", action="store_true", help="replace FILE if it exists")
    if command in ("edit", "sample"):
        add("--mask", type=Path, metavar="FILE", help="as `s2flow mask` writes it, repainted")
    if command == "edit":
        ranges = ", ".join(f"{name} ({s.low} to {s.high})" for name, s in SLIDERS.items())
        add("--set", type=_setting, action="append", default=[], metavar="NAME=VALUE", help=ranges)
    return parser


def main(argv: list[str] | None = None) -> int:
    # A command is optional, which argparse's own subcommands cannot be beside a PHOTO.
    shared, words = _shared_options().parse_known_args(argv)
    command = words.pop(0) if words and words[0] in _COMMANDS else None
    options = _parser(command).parse_args(words, shared)
    try:
        if command is None:
            from .launch import run_window

            return run_window(options.photo, options.face, options.weights, options.device)
        from .commands import run_command

        run_command(options)
    except S2FlowError as error:
        print(f"s2flow: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0

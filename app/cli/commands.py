"""What `s2flow mask`, `sample` and `check` do. They refuse before the models load."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import s2flow_core
from s2flow_core import Edit, FileError
from s2flow_core.destination import check_destination
from s2flow_core.masks.files import MASK_SUFFIXES, align_mask, read_mask
from s2flow_core.models.outside import Progress
from s2flow_core.photo.encode import WRITE_SUFFIXES
from s2flow_core.photo.photo import read_photo
from s2flow_core.terminal import progress_bar

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.document.portrait import ParsedFace


def run_mask(options: Namespace) -> int:
    output = Path(options.output)
    check_output(output, options.force, MASK_SUFFIXES)
    photo = read_photo(options.photo)
    photo.check_not_own_file(output)
    with progress_bar() as progress:
        parsed = load_editor(options, progress).parse(photo, options.face)
    parsed.write_mask(output)
    for note in choice_of_face(parsed, options.face):
        print(f"s2flow: {note}", file=sys.stderr)
    return 0


def run_sample(options: Namespace) -> int:
    output = Path(options.output)
    check_output(output, options.force)
    mask = align_mask(read_mask(options.mask).labels) if options.mask else None
    with progress_bar() as progress:
        editor = load_editor(options, progress)
        editor.export(editor.sample(options.seed, mask), Edit(), output)
    return 0


def run_check(options: Namespace) -> int:
    with progress_bar() as progress:
        editor = load_editor(options, progress)
        check = editor.first_check or editor.self_check(progress)
    print(f"{editor.models.name} on {editor.device}. {check}")
    return not check.passed


def load_editor(options: Namespace, progress: Progress) -> Editor:
    return s2flow_core.Editor(options.weights, options.device, progress, options.models)


def check_output(path: Path, force: bool, suffixes: tuple[str, ...] = WRITE_SUFFIXES) -> None:
    check_destination(path, suffixes)
    if path.exists() and not force:
        raise FileError(f"{path} exists. Choose another name, or replace it with --force.")


def choice_of_face(parsed: ParsedFace, asked: int | None) -> list[str]:
    """A note, if there was a choice and the user did not make it."""
    if parsed.face_count == 1 or asked is not None:
        return []
    return [
        f"used the largest of {parsed.face_count} faces, number {parsed.face_number} "
        "from the left. Choose another with --face N."
    ]

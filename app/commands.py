"""What `s2flow mask`, `edit` and `sample` do."""

import sys
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

import s2flow_core
from s2flow_core import Edit, EditError, FileError
from s2flow_core.photo.mask_files import MASK_SUFFIXES, align_mask, read_mask
from s2flow_core.photo.photo import WRITE_SUFFIXES, check_destination, read_photo
from s2flow_core.project.project import PROJECT_SUFFIX
from s2flow_core.terminal import progress_bar


def run_command(options: Namespace) -> None:
    # Whatever can be refused is refused before the models load.
    command, output = options.command, options.output
    style = Edit(style=dict(options.set) if command == "edit" else {}).style
    check_destination(output, MASK_SUFFIXES if command == "mask" else WRITE_SUFFIXES)
    if output.exists() and not options.force:
        raise FileError(f"{output} exists. Choose another name, or replace it with --force.")
    labels = read_mask(options.mask) if command != "mask" and options.mask else None
    if command == "edit" and options.photo.suffix.lower() == PROJECT_SUFFIX:
        _render_project(options, labels, style)
        return
    photo = None if command == "sample" else read_photo(options.photo)

    with progress_bar() as progress:
        editor = s2flow_core.Editor(options.weights, options.device, progress)
        if photo is None:
            portrait = editor.sample(options.seed, None if labels is None else align_mask(labels))
            editor.export(portrait, Edit(), output)
            return
        parsed = editor.parse(photo, options.face)
        if command == "mask":
            parsed.write_mask(output)
        else:
            edit = Edit(None if labels is None else parsed.fit_mask(labels), style)
            editor.export(editor.fit(parsed, progress), edit, output, progress)
    if parsed.face_count > 1 and options.face is None:
        print(
            f"s2flow: used the largest of {parsed.face_count} faces, number {parsed.face_number} "
            "from the left. Choose another with --face N.",
            file=sys.stderr,
        )


def _render_project(
    options: Namespace, labels: np.ndarray | None, style: Mapping[str, float]
) -> None:
    if options.face is not None:
        raise EditError("A project has its own faces, so --face does not apply to it.")
    with progress_bar() as progress:
        editor = s2flow_core.Editor(options.weights, options.device, progress)
        project = editor.open_project(options.photo, progress)
        if style or labels is not None:
            portrait, edit = project.current
            mask = edit.mask if labels is None else portrait.fit_mask(labels, edit)
            project = project.with_edit(replace(edit, mask=mask, style={**edit.style, **style}))
        editor.export_project(project, options.output, progress=progress)

"""What `s2flow slider` does."""

from argparse import Namespace

from s2flow_core import EditError
from s2flow_core.sliders.custom import check_name, remove_slider, saved_sliders
from s2flow_core.terminal import progress_bar

from .commands import load_editor


def run_slider(options: Namespace) -> int:
    if options.action == "list":
        print(*saved_sliders() or ["You have made no sliders."], sep="\n")
    elif options.name is None or (options.action == "make") != bool(options.folder):
        raise EditError("Use `s2flow slider make NAME FOLDER` or `s2flow slider remove NAME`.")
    elif options.action == "remove":
        remove_slider(options.name)
    else:
        check_name(options.name)
        if options.name in saved_sliders() and not options.force:
            raise EditError(f"You have a slider named {options.name}. Replace it with --force.")
        with progress_bar() as progress:
            load_editor(options, progress).make_slider(
                options.name, options.folder, progress
            ).save()
    return 0

"""What `s2flow preset` does. It needs no models."""

from argparse import Namespace

from s2flow_core import Edit, EditError, Preset, remove_preset, saved_presets
from s2flow_core.document.archive import read_project
from s2flow_core.document.presets import check_preset_name, keys_of

from .settings import Settings, check_entries


def run_preset(options: Namespace) -> int:
    if options.action == "list":
        lines = [f"{name}: {_described(preset)}" for name, preset in saved_presets().items()]
        print(*lines or ["You have saved no presets."], sep="\n")
    elif options.name is None:
        raise EditError(f"Name the preset, as in `s2flow preset {options.action} NAME`.")
    elif options.action == "remove":
        remove_preset(options.name)
    else:
        _save(options)
    return 0


def _save(options: Namespace) -> None:
    check_preset_name(options.name)
    if options.name in saved_presets() and not options.force:
        raise EditError(f"You have a preset named {options.name}. Replace it with --force.")
    settings, edit = Settings(options), Edit()
    if options.project:
        stored = read_project(options.project)
        edit = stored.faces[stored.active].edit
    edit = settings.applied_to(edit)
    check_entries(settings.switched, keys_of(edit))
    preset = Preset.of(options.name, edit)
    if not (preset.style or preset.custom or preset.colours):
        raise EditError("A preset needs a slider or a colour, from --set, --colour or a project.")
    preset.save()


def _described(preset: Preset) -> str:
    values = {**preset.style, **{slider.name: x for slider, x in preset.custom.items()}}
    values |= {**preset.amounts, **({} if preset.strength == 1 else {"strength": preset.strength})}
    numbers = (f"{name}={value:g}" for name, value in values.items())
    return ", ".join([*numbers, *(f"{name}={x}" for name, x in preset.colours.items())])

"""What `s2flow doctor` reports. It uses no network, and goes on past whatever is broken."""

import platform
import re
from argparse import Namespace
from collections.abc import Iterator
from importlib import import_module, metadata

from s2flow_core import ModelError, S2FlowError
from s2flow_core.errors import reason_for
from s2flow_core.models.outside import OUTSIDE, checked_folder

from ..qt_check import check_libraries, check_screen
from .weights import rows_for


def run_doctor(options: Namespace) -> int:
    healthy = True
    for title, report in (
        ("Versions", _versions),
        ("Device", _device),
        ("Qt", _qt),
        ("Models", _models),
    ):
        print(title)
        try:
            for line in report(options):
                print(f"  {line}")
        except Exception as error:  # a broken install can raise anything
            print(f"  PROBLEM: {reason_for(error)}.")
            healthy = False
    return 0 if healthy else 1


def _versions(_: Namespace) -> Iterator[str]:
    yield f"Python {platform.python_version()} on {platform.platform()}"
    needed = [line for line in metadata.requires("s2flow") or () if "extra ==" not in line]
    for name in ("s2flow", *(re.split(r"[^\w.-]", line)[0] for line in needed)):
        yield f"{name} {metadata.version(name)}"


def _device(options: Namespace) -> Iterator[str]:
    from s2flow_core.models.device_check import fault_of
    from s2flow_core.models.devices import find_device

    yield str(device := find_device(options.device))
    if device.type == "cpu":
        return
    if fault := fault_of(device):
        raise ModelError(f"It failed its check, so the CPU is used instead: {fault}.")
    yield "Its results and gradients agree with the CPU's"


def _qt(_: Namespace) -> Iterator[str]:
    check_libraries()
    import_module("PySide6.QtWidgets")
    yield f"Qt {import_module('PySide6.QtCore').qVersion()} and its system libraries load"
    try:
        check_screen()
    except S2FlowError as error:  # the command line still works
        yield str(error)


def _models(options: Namespace) -> Iterator[str]:
    rows = rows_for(options.weights and checked_folder(options.weights))
    yield from map(str, rows)
    for row in rows:
        if row.state == "damaged" or (row.state == "missing" and row.name not in OUTSIDE):
            raise ModelError(f"{row.path} is {row.state}.")

"""One round of work through the command line."""

import subprocess
import sys

from s2flow_core.evaluate.speed.trial import Times, Trial

_RUN = "import sys, s2flow_app.cli; sys.exit(s2flow_app.cli.main())"
# The same, but it leaves at once when the window is first drawn.
_RUN_UNTIL_DRAWN = f"""
import os, s2flow_app.widgets.welcome
s2flow_app.widgets.welcome.Welcome.paintEvent = lambda *_: os._exit(0)
{_RUN}"""


def play_round(trial: Trial, number: int) -> Times:
    times = Times()
    options = [f"--{k}={v}" for k, v in trial._asdict().items() if v and k != "photo"]
    output = str(trial.photo.with_stem("exported"))
    for item, program, arguments in (
        ("--help", _RUN, ["--help"]),
        ("launch to window", _RUN_UNTIL_DRAWN, options),
        (
            "edit, start to finish",
            _RUN,
            ["edit", str(trial.photo), "--set=age=0.5", "--force", "-o", output, *options],
        ),
    ):
        with times.of(item):
            subprocess.run(
                [sys.executable, "-c", program, *arguments], check=True, capture_output=True
            )
    return times

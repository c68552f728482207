"""One round of work through the command line."""

import shutil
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
    copies = [shutil.copy(trial.photo, trial.photo.with_stem(f"copy{x}")) for x in range(2)]
    edit = ["edit", "--set=age=0.5", "--force", *options]
    for item, program, arguments in (
        ("--help", _RUN, ["--help"]),
        ("launch to window", _RUN_UNTIL_DRAWN, options),
        ("edit, one photo", _RUN, [*edit, str(trial.photo), "-o", output]),
        (
            "edit, two photos",
            _RUN,
            [*edit, *map(str, copies), "-o", str(trial.photo.parent / "batch")],
        ),
    ):
        with times.of(item):
            subprocess.run(
                [sys.executable, "-c", program, *arguments], check=True, capture_output=True
            )
    times["edit, each further photo"] = [times["edit, two photos"][0] - times["edit, one photo"][0]]
    return times

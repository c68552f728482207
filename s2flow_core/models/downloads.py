"""The only code that uses the network. Each function fills a folder and reports bytes received."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

Received = Callable[[int], None]

_PATIENCE_SECONDS = 5


def from_hub(repo: str, revision: str, file: str, folder: Path, received: Received) -> None:
    import huggingface_hub  # slow to import

    # One try: hf_hub_download would keep someone who is offline waiting through its retries.
    address = huggingface_hub.hf_hub_url(repo, file, revision=revision)
    request = huggingface_hub.get_session().stream("GET", address, timeout=_PATIENCE_SECONDS)
    with (folder / Path(file).name).open("wb") as target:
        for chunk in _chunks(request):
            target.write(chunk)
            received(target.tell())


def _chunks(request: AbstractContextManager[Any]) -> Iterator[bytes]:
    try:
        with request as response:
            yield from response.raise_for_status().iter_bytes(2**20)
    except Exception as error:  # the hub's releases differ in their HTTP library
        raise ConnectionError(error) from error


def from_index(requirement: str, folder: Path, received: Received) -> None:
    """Through pip, which honours the user's index settings. The wheel is never installed."""
    command = [sys.executable, "-I", "-m", "pip", "download", "--quiet", "--no-input", "--no-deps"]
    command += ["--no-cache-dir", "--only-binary=:all:", "--dest", str(folder), requirement]
    # pip downloads into its temporary folder, so that folder's size is the progress.
    environment = os.environ | {"TMPDIR": str(folder), "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet) as pip:
        try:
            while pip.poll() is None:
                size = 0
                with suppress(FileNotFoundError):  # pip moved it meanwhile
                    size = max((path.stat().st_size for path in folder.rglob("*.whl")), default=0)
                received(size)
                time.sleep(0.1)
        finally:
            pip.kill()
    if pip.returncode:
        raise ConnectionError(f"pip could not download {requirement}")

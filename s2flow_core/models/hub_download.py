"""The program that `downloads.from_hub` runs: REPO REVISION FILE TARGET."""

import os
import sys
import threading
from pathlib import Path

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers


def download(repo: str, revision: str, file: str, target: str) -> None:
    """`hf_hub_download` would start afresh each run, and retry for half a minute when offline."""
    address = hf_hub_url(repo, file, revision=revision)
    size = get_hf_file_metadata(address, timeout=constants.HF_HUB_ETAG_TIMEOUT).size
    with Path(target).open("ab") as partial:
        if size is None or partial.tell() > size:
            partial.truncate(partial.seek(0))
        headers = build_hf_headers()
        http_get(address, partial, resume_size=partial.tell(), headers=headers, expected_size=size)


def _end_with_parent() -> None:
    os.read(0, 1)  # the pipe closes however the parent ends
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        download(*sys.argv[1:])
    except Exception as error:  # the hub's releases differ in their HTTP library
        sys.exit(" ".join(str(error).split()) or type(error).__name__)

"""Errors that a user can act on. Each message is one line that names the cause."""


class S2FlowError(Exception):
    """Base of every error that is meant to be shown as it is."""


class FileError(S2FlowError):
    """A file cannot be read or written."""


class NoFaceError(S2FlowError):
    """The photo has no face, or not the one asked for."""


class EditError(S2FlowError, ValueError):
    """A mask, slider or option is not valid."""


class ModelError(S2FlowError):
    """A model cannot be found, fetched or loaded, or its device is missing."""


def reason_for(error: BaseException) -> str:
    """Another library's exception, as the end of one of our messages."""
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    reason = str(getattr(error, "strerror", None) or getattr(error, "err", None) or error)
    return " ".join(reason.split()).rstrip(".")


def is_gpu_out_of_memory(error: BaseException) -> bool:
    """Told by its text, since MPS has no class for it and callers may not have imported torch."""
    return isinstance(error, RuntimeError) and "out of memory" in str(error)

"""Libraries that only training and measuring need."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import ModelError


@contextmanager
def needing_train_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ModelError(
            f'This needs {error.name}, which is in the train extra: pip install ".[train]"'
        ) from error

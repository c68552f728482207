"""Progress on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from tqdm import tqdm


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """A progress callback that draws one bar per message, and nothing when there is no terminal."""
    bars: dict[str, tqdm] = {}
    with ExitStack() as stack:

        def show(message: str, fraction: float) -> None:
            if message not in bars:
                stack.close()
                bars[message] = stack.enter_context(
                    tqdm(
                        desc=message, total=1, bar_format="{l_bar}{bar}|", leave=False, disable=None
                    )
                )
            bars[message].update(min(fraction, 1) - bars[message].n)

        yield show

"""The flow's curriculum, by progress: likelihood alone, near swaps, then far swaps."""

NEAR_SWAPS_FROM, FAR_SWAPS_FROM = 0.02, 0.08


def donors_within(progress: float) -> int:
    """How many neighbours in pose may lend a face their parts."""
    return 400 if progress >= FAR_SWAPS_FROM else 8

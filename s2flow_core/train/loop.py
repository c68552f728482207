"""The resumable loop that every stage learns in."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from tqdm import tqdm

from ..errors import ModelError
from .checkpoint import Checkpoint
from .distributed import all_gather, is_main, rank, world_size
from .logger import Logger, Losses
from .presets import Schedule
from .run import Run

_CHECKPOINT_SECONDS = 60
_REPORT_STEPS = 25
_WARM_UP = 0.03
_VALIDATION_SEED = 2**40  # no run's own seed comes near
_VALIDATION_BATCHES = 2


@dataclass
class Step:
    """One forward pass."""

    number: int
    batch: int
    progress: float  # from 0 to 1
    validating: bool = False
    sheet: list[Tensor] = field(default_factory=list)  # batches of pictures or masks to show


class _Objective(nn.Module):
    """DistributedDataParallel must see all of a network's work as one forward call."""

    def __init__(self, network: nn.Module, losses_at: Callable[[Step], Losses]) -> None:
        super().__init__()
        self.network, self._losses_at = network, losses_at

    def forward(self, step: Step) -> Losses:
        return self._losses_at(step)


def warm_cosine(progress: float) -> float:
    """A short warm-up, then a cosine down to nothing."""
    return min(1, 0.02 + progress / _WARM_UP) * (1 + math.cos(math.pi * progress)) / 2


def optimise(
    run: Run,
    name: str,
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    losses_at: Callable[[Step], Losses],
    schedule: Schedule,
    *,
    time_share: float = 1.0,
    validate: bool = True,
    micro_batch: int | None = None,
    rate_factor: Callable[[float], float] = warm_cosine,
    longest_gradient: float = 1.0,
) -> None:
    """Minimise the sum of the losses, going on from a checkpoint if there is one.

    A batch that is larger than `micro_batch` adds up its gradient over several equal passes.
    """
    peak_rates = [group["lr"] for group in optimiser.param_groups]
    passes = math.ceil(schedule.batch / (micro_batch or schedule.batch))
    batch = schedule.batch // passes
    # All processes share one seed outside this loop, and so build the same networks.
    shared_seed = int(torch.randint(2**31, ()))
    torch.manual_seed(shared_seed + 1 + rank())
    checkpoint = Checkpoint(run.work / f"{name}.pt", network, optimiser, run.device)
    step, progress = checkpoint.restore()
    objective: nn.Module = _Objective(network, losses_at)
    if world_size() > 1:
        objective = DistributedDataParallel(objective, find_unused_parameters=True)
    saved = ticked = time.monotonic()
    # On a GPU a longer step is compiling or tuning kernels, which is not training time.
    longest_step = 0.5 * passes if run.device.type == "cuda" else math.inf
    recent: list[Losses] = []
    with ExitStack() as stack:
        logger = is_main() and stack.enter_context(closing(Logger(run.work, name, step)))
        layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
        bar = tqdm(None, name, 1, initial=progress, bar_format=layout, disable=not is_main())
        stack.enter_context(bar)
        while progress < 1:
            for group, peak in zip(optimiser.param_groups, peak_rates, strict=True):
                group["lr"] = peak * rate_factor(progress)
            network.train()
            optimiser.zero_grad()
            numbers = range(step * passes, (step + 1) * passes)
            recent += _backward(objective, [Step(number, batch, progress) for number in numbers])
            step += 1
            if not nn.utils.clip_grad_norm_(network.parameters(), longest_gradient).isfinite():
                raise ModelError(
                    f"Training the {name} diverged at step {step}. Its last checkpoint is intact."
                )
            optimiser.step()

            now = time.monotonic()
            if run.minutes is None:
                progress = step / schedule.steps
            else:
                progress += min(now - ticked, longest_step) / (60 * run.minutes * time_share)
            # The main process's clock decides, so that all take the same steps.
            progress, due = all_gather((progress, now - saved > _CHECKPOINT_SECONDS))[0]
            due |= progress >= 1
            bar.update(min(progress, 1) - bar.n)
            if due or len(recent) == _REPORT_STEPS * passes:
                if logger:
                    bar.set_postfix_str(logger.write("training", step, recent), refresh=False)
                recent = []
            if due:
                checkpoint.save(step, progress)
                if logger and validate:
                    network.eval()
                    _validate(run, losses_at, batch, logger, step)
                saved = now
            ticked = time.monotonic()
    network.eval()
    optimiser.zero_grad()
    torch.manual_seed(shared_seed)


def _backward(objective: nn.Module, passes: list[Step]) -> list[Losses]:
    """Leaves the mean gradient of the passes, in all processes."""
    reported = []
    for each in passes:
        with ExitStack() as stack:
            if isinstance(objective, DistributedDataParallel) and each is not passes[-1]:
                stack.enter_context(objective.no_sync())
            losses = objective(each)
            (torch.stack(list(losses.values())).sum() / len(passes)).backward()
        reported.append(_detached(losses))
        each.sheet.clear()
    return reported


def _validate(
    run: Run, losses_at: Callable[[Step], Losses], batch: int, logger: Logger, step: int
) -> None:
    """The same unseen cases each time, at the hardest stage of the curriculum."""
    trials = [Step(number, batch, 1, validating=True) for number in range(_VALIDATION_BATCHES)]
    with run.own_randomness(_VALIDATION_SEED), torch.no_grad():
        logger.write("validation", step, [_detached(losses_at(trial)) for trial in trials])
    if trials[-1].sheet:
        logger.show(step, trials[-1].sheet)


def _detached(losses: Losses) -> Losses:
    return {key: value.detach() for key, value in losses.items()}

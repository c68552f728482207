"""Everything that a stage needs to go on exactly where it stopped."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from ..atomic import replacing
from ..errors import ModelError
from ..models.weight_files import LABEL_ORDER, check_label_order
from .distributed import all_gather, is_main, rank

FORMAT = 1


@dataclass
class Checkpoint:
    path: Path
    network: nn.Module
    optimiser: torch.optim.Optimizer
    device: torch.device

    def save(self, step: int, progress: float) -> None:
        """Progress sets the learning rate and the stage of the curriculum."""
        state = {
            "format": FORMAT,
            "labels": LABEL_ORDER,
            "step": step,
            "progress": progress,
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "random": all_gather(self._random_state()),
        }
        if is_main():
            with replacing(self.path) as scratch:
                torch.save(state, scratch)

    def restore(self) -> tuple[int, float]:
        """The step and progress to go on from."""
        if not self.path.exists():
            return 0, 0.0
        try:
            state = torch.load(self.path, "cpu", weights_only=True)
            if state.get("format", FORMAT) != FORMAT:
                raise ModelError(
                    f"{self.path} has checkpoint format {state['format']}; "
                    f"this release reads {FORMAT}."
                )
            check_label_order(state.get("labels"), self.path)
            self.network.load_state_dict(state["network"])
            self.optimiser.load_state_dict(state["optimiser"])
        except (pickle.UnpicklingError, EOFError, KeyError, RuntimeError, ValueError) as error:
            raise ModelError(f"{self.path} is damaged or another run's. Use --restart.") from error
        # A process that the run did not have before keeps its own fresh seed.
        for own in state.get("random", [])[rank() :][:1]:
            torch.set_rng_state(own["cpu"])
            if self.device.type == "cuda" and "cuda" in own:
                torch.cuda.set_rng_state(own["cuda"], self.device)
        return state["step"], state["progress"]

    def _random_state(self) -> dict[str, Tensor]:
        state = {"cpu": torch.get_rng_state()}
        if self.device.type == "cuda":
            state["cuda"] = torch.cuda.get_rng_state(self.device)
        return state

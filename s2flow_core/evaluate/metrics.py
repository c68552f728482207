"""The measures of an edit."""

from pathlib import Path

import cv2
import numpy as np

from ..editing.fields import resized

Measurement = tuple[str, str, float]  # a table's row, its column, and one case's value


def following(before: np.ndarray, painted: np.ndarray, seen: np.ndarray) -> float:
    """The share of repainted pixels that the parser reads as the painted label."""
    repainted = before != painted
    return float((seen[repainted] == painted[repainted]).mean())


class Identity:
    """A face recogniser in ONNX that takes 112 px RGB in [-1, 1]."""

    def __init__(self, model: Path) -> None:
        self._network = cv2.dnn.readNetFromONNX(str(model))

    def similarity(self, first: np.ndarray, second: np.ndarray) -> float:
        """The cosine between two aligned crops."""
        return float(self._embed(first) @ self._embed(second))

    def _embed(self, crop: np.ndarray) -> np.ndarray:
        face = resized(resized(crop, 256)[35:223, 32:220], 112)
        self._network.setInput((face.transpose(2, 0, 1)[None] / 127.5 - 1).astype(np.float32))
        embedding = self._network.forward().ravel()
        return embedding / np.linalg.norm(embedding)

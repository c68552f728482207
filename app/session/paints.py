"""The palette: labels as people name them."""

from dataclasses import dataclass

import numpy as np

from s2flow_core.labels import BROWS, EARS, EYES, Label


@dataclass(frozen=True)
class Paint:
    """Paired parts have two labels, the subject's left and right, and the brush picks the side."""

    name: str
    labels: tuple[Label, ...]
    colour: tuple[int, int, int]
    hint: str = ""


_CORRECTING = "For correcting the mask. A new one cannot be drawn; paint over one to take it off."

PAINTS = (
    Paint(
        "Mouth", (Label.MOUTH,), (250, 246, 232), "Teeth: sweep a curve between the lips to smile."
    ),
    Paint("Skin", (Label.SKIN,), (232, 170, 132), "Paint skin over a part to take it away."),
    Paint("Upper lip", (Label.UPPER_LIP,), (240, 92, 128)),
    Paint("Lower lip", (Label.LOWER_LIP,), (178, 34, 84)),
    Paint("Brows", BROWS, (110, 62, 34), "Paint along a brow to thicken it."),
    Paint("Eyes", EYES, (52, 120, 246)),
    Paint("Hair", (Label.HAIR,), (107, 91, 214), "Paint over the forehead for a fringe."),
    Paint(
        "Glasses",
        (Label.GLASSES,),
        (32, 201, 184),
        "Ring the eyes for clear glasses, or cover them for sunglasses.",
    ),
    Paint("Nose", (Label.NOSE,), (247, 135, 61)),
    Paint("Ears", EARS, (205, 110, 100)),
    Paint("Hat", (Label.HAT,), (200, 84, 216), _CORRECTING),
    Paint("Neck", (Label.NECK,), (186, 142, 88)),
    Paint("Earrings", (Label.EARRING,), (255, 214, 51), _CORRECTING),
    Paint("Necklace", (Label.NECKLACE,), (176, 220, 70), _CORRECTING),
    Paint("Clothes", (Label.CLOTHES,), (66, 148, 96)),
    Paint("Background", (Label.BACKGROUND,), (44, 50, 64)),
)

PAINT_OF = {int(label): paint for paint in PAINTS for label in paint.labels}
COLOURS = np.array([PAINT_OF[label].colour for label in Label], np.uint8)

"""The table of sliders: all that differs between one and another."""

from typing import Literal, NamedTuple

Zone = Literal["skin", "beard", "cosmetics", "hair"]
Source = Literal["ages", "flow", "examples", "colour", "own"]
HAIR_ROWS = (4, 18)  # the rows before these would straighten curls


class Slider(NamedTuple):
    """Pairs are for the negative side and the positive."""

    title: str
    low: float
    high: float
    hint: str
    source: Source = "own"  # of its direction
    zone: Zone = "skin"
    rows: tuple[int, int] = (0, 18)  # of the latent: the first hold shape, and from 9 on colour
    gain: tuple[float, float] = (1, 1)
    donor: tuple[float, float] = (0, 0)  # the untuned generator's share, at the slider's ends
    keeps_light: bool = True  # and the skin's tone
    colour: tuple[float, float, float] = (0, 0, 0)  # the hair's mean CIELAB at 1
    years: int = 0  # that 1 stands for


def _hair(name: str, *colour: float) -> Slider:
    title, hint = f"{name.capitalize()} hair", f"The hair's own colour to {name}"
    lightness, a, b = colour
    return Slider(title, 0, 1, hint, "colour", "hair", HAIR_ROWS, colour=(lightness, a, b))


SLIDERS = {
    "age": Slider("Age", -1, 1, "Years younger or older", "ages", years=30),
    "gender": Slider(
        "Gender", -1, 1, "More feminine to more masculine", "flow", rows=(3, 18), gain=(2.1, 1.8)
    ),
    "beard": Slider(
        "Beard",
        -1,
        1,
        "Clean-shaven to bearded",
        "examples",
        "beard",
        rows=(3, 9),
        gain=(2, 1.7),
        donor=(0.5, 0.25),
    ),
    "makeup": Slider("Make-up", -1, 1, "Less make-up to more", "examples", "cosmetics", (9, 18)),
    "hair-black": _hair("black", 10, 0.5, 0.5),
    "hair-brown": _hair("brown", 25, 8, 12),
    "hair-blond": _hair("blond", 56, 6, 22),
    "hair-red": _hair("red", 33, 22, 25),
    "hair-gray": _hair("gray", 56, 1, 3),
}
# A user's own slider may mean anything, a tan included.
OWN = Slider("", -1, 1, "Away from the examples to toward them", keeps_light=False)

HAIR_COLOURS = {name: slider.colour for name, slider in SLIDERS.items() if slider.zone == "hair"}

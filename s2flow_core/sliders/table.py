"""The sliders: their names, ranges and targets."""

from typing import NamedTuple


class Slider(NamedTuple):
    title: str
    low: float
    high: float
    hint: str


# The mean CIELAB colour that hair has when its slider is at 1.
HAIR_COLOURS = {
    "hair-black": (10.0, 0.5, 0.5),
    "hair-brown": (25.0, 8.0, 12.0),
    "hair-blond": (56.0, 6.0, 22.0),
    "hair-red": (33.0, 22.0, 25.0),
    "hair-gray": (56.0, 1.0, 3.0),
}

SLIDERS = {
    "age": Slider("Age", -1, 1, "Younger to older"),
    "gender": Slider("Gender", -1, 1, "More feminine to more masculine"),
    "beard": Slider("Beard", -1, 1, "Clean-shaven to bearded"),
    "makeup": Slider("Make-up", -1, 1, "Less make-up to more"),
    **{
        name: Slider(f"{colour.capitalize()} hair", 0, 1, f"The hair's own colour to {colour}")
        for name in HAIR_COLOURS
        for colour in [name.removeprefix("hair-")]
    },
}

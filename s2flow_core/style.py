"""The sliders: their names, ranges and targets."""

from typing import NamedTuple


class Slider(NamedTuple):
    title: str
    low: float
    high: float
    hint: str


# The mean CIELAB colour that hair has when its slider is at 1.
HAIR_COLOURS = {
    "hair-black": (10.0, 0.5, 0.0),
    "hair-brown": (27.0, 10.0, 14.0),
    "hair-blond": (63.0, 6.0, 25.0),
    "hair-red": (35.0, 27.0, 27.0),
    "hair-gray": (64.0, 0.5, 2.0),
}

SLIDERS = {
    "age": Slider("Age", -1, 1, "Younger to older"),
    "gender": Slider("Gender", -1, 1, "More feminine to more masculine"),
    **{
        name: Slider(f"{colour.capitalize()} hair", 0, 1, f"The hair's own colour to {colour}")
        for name in HAIR_COLOURS
        for colour in [name.removeprefix("hair-")]
    },
}

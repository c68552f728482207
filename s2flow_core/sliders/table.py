"""The table of sliders: all that differs between one and another."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from ..imageops.colour import from_hex, to_lab

Zone = Literal["head", "face", "skin", "beard", "cosmetics", "hair"]
Source = Literal["ages", "gender", "examples", "colour", "own", "shape", "retouch"]
Group = Literal["Expression", "Face", "Hair", "Skin", "Yours"]
Settings = tuple[tuple[str, float], ...]


class Slider(NamedTuple):
    """Pairs are for the negative side and the positive."""

    title: str
    low: float
    high: float
    hint: str
    source: Source = "own"  # of its direction
    zone: Zone = "face"
    rows: tuple[int, int] = (0, 18)  # of the latent: the first hold shape, and from 9 on colour
    gain: tuple[float, float] = (1, 1)
    donor: tuple[float, float] = (0, 0)  # the untuned generator's share, at the slider's ends
    fresh: tuple[float, float] = (0, 0)  # how much of the skin's own lines and stubble goes
    opacity: tuple[float, float] = (1, 1)
    form: tuple[float, float] = (11, 11)  # the radius past which new shading is undone
    bristles: float = 0  # how full a beard it grows; it shaves one too
    overlay: bool = False  # it adds what the untuned generator would, over all the photo's detail
    keeps_light: bool = True  # and the skin's tone
    colour: tuple[float, float, float] = (0, 0, 0)  # the hair's mean CIELAB at 1
    years: int = 0  # that 1 stands for
    ages: tuple[float, float] = (0, 0)  # between which it acts
    group: Group = "Yours"
    brings: tuple[Settings, Settings] = (), ()  # other sliders, at its ends

    def span(self, age: float, value: float) -> tuple[float, float]:
        """The ages from and to which it takes a face."""
        start, end = np.clip(age + self.years * np.array([0, value]), *self.ages).tolist()
        return start, end


def _hair(name: str, *colour: float) -> Slider:
    title, hint = f"{name.capitalize()} hair", f"The hair's own colour to {name}"
    lightness, a, b = colour
    return Slider(title, 0, 1, hint, "colour", "hair", colour=(lightness, a, b), group="Hair")


def _shape(title: str, hint: str, group: Group) -> Slider:
    return Slider(title, -1, 1, hint, "shape", group=group)


SLIDERS = {
    "age": Slider(
        "Age",
        -1,
        1,
        "Years younger or older",
        "ages",
        "skin",
        rows=(2, 18),
        gain=(2.4, 0.9),
        donor=(0.4, 0),
        fresh=(0.4, 0),
        opacity=(0.75, 1),
        form=(30, 11),
        overlay=True,
        ages=(15, 100),
        years=30,
        brings=((("smooth", 0.6), ("brows", 0.1)), ()),
        group="Face",
    ),
    "gender": Slider(
        "Gender",
        -1,
        1,
        "More feminine to more masculine",
        "gender",
        rows=(2, 9),
        gain=(2.7, 3.2),
        donor=(0.3, 0.3),
        fresh=(0.5, 0),
        bristles=0.2,
        brings=(
            (("beard", -1), ("makeup", 0.55), ("jaw", -0.3), ("nose", -0.45), ("brows", 0.4)),
            (("makeup", -0.7), ("jaw", 0.65), ("nose", 0.4), ("brows", -0.4)),
        ),
        group="Face",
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
        donor=(0.4, 0),
        fresh=(1, 0),
        bristles=1,
        group="Hair",
    ),
    "makeup": Slider(
        "Make-up",
        -1,
        1,
        "Less make-up to more",
        "examples",
        "cosmetics",
        (9, 18),
        (1.3, 0),
        group="Skin",
    ),
    "hair-black": _hair("black", 10, 0.5, 0.5),
    "hair-brown": _hair("brown", 25, 8, 12),
    "hair-blond": _hair("blond", 56, 8.5, 21),
    "hair-red": _hair("red", 33, 22, 25),
    "hair-gray": _hair("gray", 56, 1, 3),
    "smile": _shape("Smile", "Serious to smiling; past half way the lips part", "Expression"),
    "eyes": _shape("Eyes", "Closed to wide open", "Expression"),
    "gaze": _shape("Gaze", "To the picture's left or right", "Expression"),
    "brows": _shape("Brows", "Lowered to raised", "Expression"),
    "jaw": _shape("Jaw", "Narrower to wider", "Face"),
    "nose": _shape("Nose", "Narrower to wider", "Face"),
    "smooth": Slider(
        "Smooth", 0, 1, "Evens the skin and its shine, and keeps pores", "retouch", group="Skin"
    ),
}
# `age` below 15. Growing up changes a face's proportions. Going back keeps the head's outline,
# since the photo does not show what a smaller one would uncover.
GROWTH = SLIDERS["age"]._replace(
    zone="head",
    rows=(0, 18),
    gain=(0, 1.15),
    donor=(0, 0.8),
    fresh=(0, 1),
    form=(0, 50),
    overlay=False,
    ages=(2, 15),
)
CHILDHOOD = SLIDERS["age"]._replace(rows=(4, 18), gain=(1.3, 0), ages=(5, 15))
# A user's own slider may mean anything, a tan included.
OWN = Slider("", -1, 1, "Away from the examples to toward them", keeps_light=False)

HAIR_COLOURS = {name: slider.colour for name, slider in SLIDERS.items() if slider.zone == "hair"}


def values_of(style: Mapping[str, float]) -> dict[str, float]:
    """Every slider's, in the table's order. What one brings fills the room that the user left."""
    values = {name: style.get(name, 0) for name in SLIDERS}
    for name, value in style.items():
        for other, amount in SLIDERS[name].brings[value > 0]:
            values[other] += abs(value) * amount * (1 - abs(values[other]))
    return values


def dye_of(colour: str) -> Slider:
    """For a colour as #rrggbb. Shade and shine dull a vivid dye, so only its lit locks show it."""
    rgb = from_hex(colour)[None, None]
    vivid = float(np.interp(np.hypot(*to_lab(rgb)[0, 0, 1:]), (25, 70), (0, 1)))
    dulled = (rgb + 0.2 * vivid * (rgb.mean() - rgb)) * (1 - 0.27 * vivid)
    return _hair(colour, *to_lab(dulled)[0, 0].tolist())

"""RGB primaries and whites, by their codes in ITU-T H.273."""

import numpy as np

Chromaticities = tuple[tuple[float, float], ...]
"""The x and y of red, green, blue and white."""

_D65, _C = (0.3127, 0.329), (0.31, 0.316)
_P3 = ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))
_NTSC = ((0.63, 0.34), (0.31, 0.595), (0.155, 0.07), _D65)

SRGB = ((0.64, 0.33), (0.3, 0.6), (0.15, 0.06), _D65)
ADOBE_RGB = ((0.64, 0.33), (0.21, 0.71), (0.15, 0.06), _D65)
BY_CODE: dict[int, Chromaticities] = {
    4: ((0.67, 0.33), (0.21, 0.71), (0.14, 0.08), _C),
    5: ((0.64, 0.33), (0.29, 0.6), (0.15, 0.06), _D65),
    6: _NTSC,
    7: _NTSC,
    8: ((0.681, 0.319), (0.243, 0.692), (0.145, 0.049), _C),
    9: ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046), _D65),
    11: (*_P3, (0.314, 0.351)),
    12: (*_P3, _D65),
    22: ((0.63, 0.34), (0.295, 0.605), (0.155, 0.077), _D65),
}

_D50 = np.array([0.9642, 1, 0.8249])
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)


def to_xyz(chromaticities: Chromaticities) -> np.ndarray:
    """The matrix from linear RGB to XYZ under D50, where colour profiles meet."""
    x, y = np.array(chromaticities).T
    primaries, white = np.hsplit(np.stack([x, y, 1 - x - y]) / y, [3])
    matrix = primaries * np.linalg.solve(primaries, white).T
    gains = (_BRADFORD @ _D50)[:, None] / (_BRADFORD @ white)
    return np.linalg.solve(_BRADFORD, gains * _BRADFORD @ matrix)

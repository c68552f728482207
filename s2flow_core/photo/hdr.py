"""PQ and HLG pictures (ITU-R BT.2100): a tone mapping to sRGB that can be undone."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from .primaries import BY_CODE, SRGB, to_xyz

PQ, HLG = 16, 18

_TOP = 65535
_WHITE, _PQ_PEAK, _HLG_PEAK = 203, 10_000, 1000  # cd/m², with paper white as in BT.2408
_M1, _M2, _C1, _C2, _C3 = 2610 / 16384, 2523 / 32, 3424 / 4096, 2413 / 128, 2392 / 128
_A, _B, _C, _HLG_GAMMA = 0.17883277, 0.28466892, 0.55991073, 1.2
_LUMA = np.array([0.2627, 0.678, 0.0593], np.float32)
_KNEE = 0.5  # light below this share of white is shown as it is
_PEAK_QUANTILE, _PEAK_SAMPLES = 0.999, 512


@dataclass(frozen=True)
class Hdr:
    """How 16-bit RGB samples stand for light."""

    primaries: int
    transfer: int
    hints: tuple[tuple[bytes, bytes], ...] = ()  # PNG's chunks for a viewer's own tone mapping
    peak: float = 1  # the light that becomes sRGB's white, in paper whites

    def exposed_for(self, samples: np.ndarray) -> "Hdr":
        """With room for this picture's highlights. One that has none is not compressed at all."""
        step = 1 + max(samples.shape) // _PEAK_SAMPLES
        brightest = self._light(samples[::step, ::step]).max(axis=-1)
        return replace(self, peak=max(1.0, float(np.quantile(brightest, _PEAK_QUANTILE))))

    def to_srgb(self, samples: np.ndarray) -> np.ndarray:
        light = _rolled_off(self._light(samples).clip(0), self._compression).clip(0, 1)
        coded = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
        return np.rint(255 * coded).astype(np.uint8)

    def from_srgb(self, pixels: np.ndarray) -> np.ndarray:
        """Samples that are not yet rounded."""
        coded = pixels / 255
        light = np.where(coded < 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
        light = _rolled_off(light, -self._compression) @ np.linalg.inv(self._to_srgb_primaries).T
        nits = _WHITE * light.clip(0)
        if self.transfer == PQ:
            power = (nits / _PQ_PEAK) ** _M1
            return _TOP * ((_C1 + _C2 * power) / (1 + _C3 * power)) ** _M2
        scene = _with_gamma(nits / _HLG_PEAK, 1 / _HLG_GAMMA)
        upper = _A * np.log((12 * scene - _B).clip(1e-6)) + _C
        return _TOP * np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)

    @property
    def _compression(self) -> float:
        return 1 - (1 - _KNEE) / (self.peak - _KNEE)

    @property
    def _to_srgb_primaries(self) -> np.ndarray:
        own = to_xyz(BY_CODE.get(self.primaries, SRGB))
        return np.linalg.solve(to_xyz(SRGB), own).astype(np.float32)

    def _light(self, samples: np.ndarray) -> np.ndarray:
        """Linear, in sRGB's primaries, with paper white at 1."""
        linear = _linear_levels(self.transfer)[samples]
        if self.transfer == PQ:
            nits = _PQ_PEAK * linear
        else:
            nits = _HLG_PEAK * _with_gamma(linear, _HLG_GAMMA)
        return nits / _WHITE @ self._to_srgb_primaries.T


@cache
def _linear_levels(transfer: int) -> np.ndarray:
    signal = np.linspace(0, 1, _TOP + 1)
    if transfer == PQ:
        root = signal ** (1 / _M2)
        linear = ((root - _C1).clip(0) / (_C2 - _C3 * root)) ** (1 / _M1)
    else:
        linear = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - _C) / _A) + _B) / 12)
    return linear.astype(np.float32)


def _with_gamma(light: np.ndarray, gamma: float) -> np.ndarray:
    """HLG's display gamma acts on luminance alone."""
    return light * (light @ _LUMA).clip(1e-12)[..., None] ** (gamma - 1)


def _rolled_off(light: np.ndarray, compression: float) -> np.ndarray:
    """Reinhard's curve above the knee, on the brightest channel so that hues stay.

    The opposite compression undoes it.
    """
    brightest = light.max(axis=-1, keepdims=True).clip(_KNEE)
    excess = (brightest - _KNEE) / (1 - _KNEE)
    return light * (_KNEE + (1 - _KNEE) * excess / (1 + compression * excess)) / brightest

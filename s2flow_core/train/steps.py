"""The steps stage: the beard and make-up sliders, from photos that have them and photos without."""

import torch

from ..labels import Label
from ..nets.embedder import EMBEDDER_SIDE
from ..nets.encoder import ENCODER_SIDE
from ..nets.flow import Flow
from ..nets.layers import from_bytes, labels_of, mean_under
from ..nets.steps import NAMES, BeardProbe, Steps
from ..sliders.examples import Styles, step_in_w
from .data import Photos, list_photos, read_attributes
from .run import Run
from .sliders import ridge

# Each slider: whether it is learned among men, the attributes that add up to it, and its gain.
_RECIPES = {
    "beard": (True, {"No_Beard": -0.5, "Goatee": 0.2, "Mustache": 0.15, "Sideburns": 0.15}, 2.5),
    "makeup": (False, {"Heavy_Makeup": 0.6, "Wearing_Lipstick": 0.4}, 8.0),
}
_HELD_LEVEL = ("Young", "Smiling", "Eyeglasses", "Chubby", "Blond_Hair", "Black_Hair", "Gray_Hair")


@torch.no_grad()
def train_steps(run: Run) -> None:
    assert run.photos and run.attributes
    flow, stack, steps = run.load(Flow), run.load_stack(), Steps()
    paths = list_photos(run.photos)[: run.preset.example_photos]
    parts, skins, latents = [], [], []
    for (photos,) in run.each_batch(Photos(paths, ENCODER_SIDE), "encoding photos"):
        with run.mixed_precision():
            latent = stack.guess(from_bytes(photos)).float()
            sketch = stack.sketch(latent)
        latents.append(stack.generator.whiten(stack.flow_row(latent)))
        masks = labels_of(sketch.logits, EMBEDDER_SIDE)
        parts.append(Styles.of(flow, latent, flow.embedder(masks)))
        skins.append(mean_under(sketch.picture, (masks == Label.SKIN)[:, None].float()))
    (style, code), skin = Styles.joined(parts), torch.cat(skins)
    for step, name in zip(steps.steps, NAMES, strict=True):
        among_men, weights, gain = _RECIPES[name]
        names = ("Male", *_HELD_LEVEL, *weights)
        flags = read_attributes(run.attributes, paths, names).to(style)
        male, held, parts_of = flags.split([1, len(_HELD_LEVEL), len(weights)], dim=1)
        amount, chosen = parts_of @ style.new_tensor([*weights.values()]), male[:, 0] == among_men
        # Skin colour is held level too: in CelebA, make-up goes with bright light and pale skin.
        shift = ridge(torch.column_stack([amount, held, skin])[chosen], style[chosen], 1e-5)[0]
        step.copy_(gain * step_in_w(flow, shift, code[chosen]))
    run.save(steps)
    shaven, stubble = read_attributes(run.attributes, paths, ("No_Beard", "5_o_Clock_Shadow")).T
    whitened, probe = torch.cat(latents), BeardProbe()
    bearded = (stubble | ~shaven).to(whitened)
    probe.weight.copy_(ridge(whitened, bearded[:, None], 0.03).T)
    probe.bias.copy_(bearded.mean() - whitened.mean(dim=0) @ probe.weight[0].to(whitened))
    run.save(probe)

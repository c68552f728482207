"""Finding the latent of a real face: the encoder guesses, and a short descent fits it."""

from torch import Tensor

from ..document.portrait import ParsedFace
from ..imageops.filters import resized
from ..labels import FACE, FEATURES, Label
from ..models.model_set import ModelSet
from ..nets.layers import any_of, feature_distance, grow, one_hot, resize
from ..nets.readout import LABEL_SIDE, PICTURE_SIDE
from .optimise import Descent, optimise_latent


def invert(models: ModelSet, parsed: ParsedFace, guess: Tensor) -> Descent:
    target = models.picture(resized(parsed.crop, PICTURE_SIDE))
    small_target = resize(target, LABEL_SIDE)
    target_features = models.parser.trunk.shallow(target)
    masks = models.tensor(parsed.mask)
    labels = resize(one_hot(masks), LABEL_SIDE)

    def under(*part: Label) -> Tensor:
        return resize(any_of(masks, part)[:, None].float(), LABEL_SIDE)

    # The photo supplies its own background, so the fit spends itself on what gets edited.
    weight = 0.2 + 0.4 * under(Label.HAIR) + under(*FACE) + 2 * grow(under(*FEATURES), 2)
    hidden = models.tensor(parsed.occluded)[:, None].float()
    weight *= (1 - resize(hidden, LABEL_SIDE)) / weight.mean()

    def loss_of(latent: Tensor) -> Tensor:
        sketch = models.sketch(latent)
        colours = (resize(sketch.picture, LABEL_SIDE) - small_target).abs()
        cross_entropy = -(sketch.logits.log_softmax(dim=1) * labels).sum(dim=1, keepdim=True)
        seen = sketch.picture.float().lerp(target, resize(hidden, PICTURE_SIDE))
        texture = feature_distance(models.parser.trunk.shallow(seen), target_features)
        return (weight * (4 * colours + cross_entropy)).mean() + 1.5 * texture

    steps = models.stack.fitting_steps
    return optimise_latent(models.generator, guess, loss_of, steps=steps, rate=0.08, stiffness=0.3)

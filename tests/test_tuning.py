"""The generator learns the person, and the window goes on meanwhile."""

import cv2
import numpy as np
import pytest
import torch

from s2flow_core import Edit
from s2flow_core.imageops.filters import resized
from s2flow_core.inversion.tune import tuned


def test_the_tuned_generator_draws_the_photo(editor, portrait):
    models = editor.models

    def psnr(tuning):
        generator = tuned(models.generator, tuning)
        drawn = models.synthesis(models.tensor(portrait.fit.latent), generator).full
        return cv2.PSNR(resized(drawn, 512), resized(portrait.crop, 512))

    assert psnr(portrait.fit.tuning) > max(27, psnr(None) + 5)


def test_tuning_leaves_the_shared_generator_alone(editor, portrait):
    before = {name: x.clone() for name, x in editor.models.generator.state_dict().items()}
    editor.fit(portrait.alone())
    after = editor.models.generator.state_dict()
    assert all(torch.equal(before[name], after[name]) for name in before)
    assert not any(x.requires_grad for x in editor.models.generator.parameters())


def test_interruptions_change_nothing(editor, portrait):
    face, seen = editor.guess(portrait.alone()), []

    def interrupt(_, fraction):
        seen.append(fraction)
        raise InterruptedError

    while face.fit.generator is None or len(seen) <= editor.models.stack.fitting_steps:
        with pytest.raises(InterruptedError):
            editor.render(face, Edit(), progress=interrupt)
    editor.render(face, Edit(style={"beard": 1}), "preview")
    editor.render(face, Edit())
    assert seen == sorted(set(seen))
    whole = editor.fit(portrait.alone()).fit.tuning
    assert all(np.array_equal(face.fit.tuning[name], whole[name]) for name in whole)


def test_the_window_shows_its_progress_and_previews_meanwhile(launch, photo_path, monkeypatch):
    monkeypatch.setattr("s2flow_core.models.stacks.CompactStack.tuning_steps", 12)
    monkeypatch.setattr("s2flow_core.models.stacks.CompactStack.sketched_share", 1)
    ui = launch()
    ui.work.files.open(photo_path)
    ui.wait(lambda: ui.window.learning.isVisible() and ui.window.learning.fraction > 0.25)
    age = ui.slider("age")
    ui.enter(age, 15)
    ui.wait(lambda: ui.scene.frame.request.project.current.edit.style)
    assert ui.document.portrait.fit.tuning is None
    assert (age.box.text(), ui.document.edit.style) == ("15 yr", {"age": 0.5})
    ui.wait(lambda: ui.document.portrait.fit.tuning and not ui.window.learning.isVisible())

"""Making a slider from a folder of example photos."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..document.portrait import Portrait
from ..errors import EditError, FileError, NoFaceError
from ..models.model_set import ModelSet
from ..models.outside import Progress
from ..photo.folders import photos_in
from .custom import CustomSlider, check_name
from .examples import Styles, step_towards

FEWEST, MOST = 5, 200

Open = Callable[[Path, Progress], Portrait]


def make_slider(
    models: ModelSet, open_photo: Open, name: str, folder: Path, progress: Progress
) -> CustomSlider:
    """The folder holds the examples, or has them in `with/` and their opposites in `without/`."""
    check_name(name)
    paired = (folder / "with").is_dir()
    groups = {
        at: _photos_in(at)
        for at in ((folder / "with", folder / "without") if paired else (folder,))
    }
    paths = [path for photos in groups.values() for path in photos]

    def report(index: int, _: str, fraction: float) -> None:
        progress("Studying the examples", (index + fraction) / len(paths))

    def styles_in(at: Path) -> Styles:
        found = []
        for path in groups[at]:
            try:
                portrait = open_photo(path, partial(report, paths.index(path)))
            except NoFaceError:
                continue
            latent, code = models.tensor(portrait.fit.latent), models.embed(portrait.mask)
            found.append(Styles.of(models.flow, latent, code))
        if len(found) < FEWEST:
            raise EditError(f"{at} has {len(found)} photos with a face; a slider needs {FEWEST}.")
        return Styles.joined(found)

    examples, *others = map(styles_in, groups)
    step = step_towards(models.flow, examples, others[0] if others else None)
    return CustomSlider(name, tuple(step.tolist()))


def _photos_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise FileError(f"The folder {folder} does not exist.")
    paths = photos_in(folder)
    if not FEWEST <= len(paths) <= MOST:
        raise EditError(f"{folder} has {len(paths)} photos; a slider takes {FEWEST} to {MOST}.")
    return paths

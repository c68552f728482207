"""One face's edit, for another face."""

from dataclasses import replace

from ..masks.transfer import transferred
from ..masks.wide import narrowed
from .edit import Edit
from .entries import entries_of
from .portrait import ParsedFace


def pasted(
    edit: Edit, source_portrait: ParsedFace, target_portrait: ParsedFace, over: Edit | None = None
) -> Edit:
    """Strokes change the target's shapes as they did the source's, where that makes sense.

    `over` is the target's edit so far, of which the corrections and locks stay.
    """
    source, target, over = source_portrait.wide_mask, target_portrait.wide_mask, over or Edit()
    result = replace(edit, mask=None, overpaint=None, corrected=over.corrected, locked=over.locked)
    if edit.mask is not None:
        start = result.start_from(target)
        painted = transferred(edit.start_from(source), edit.under_shapes(source), start)
        result = replace(
            result, mask=narrowed(painted, start) if (painted != start).any() else None
        )
    if edit.overpaint is not None:
        shaped = replace(edit, overpaint=None).painted_over(source)
        painted = transferred(shaped, edit.painted_over(source), result.painted_over(target))
        result = result.repainted(painted, target)
    # A stroke that was left out must not leave its switch for a later one to find.
    keys = {entry.key for entry in entries_of(result, target)}
    amounts = {key: amount for key, amount in result.amounts.items() if key in keys}
    return replace(result, amounts=amounts, off=result.off & keys)

"""A progress bar on standard error, for work that turns out to be slow."""

from tqdm import tqdm

SECONDS_UNSEEN = 2.0
"""Work that ends sooner than this shows no bar."""


def progress(label: str | None, total: int | None, unit: str, *, hidden: bool = False) -> tqdm:
    """A bar that counts up to `total` of `unit`, and is wiped when the work ends."""
    # Passing `disable=False` would override a user's TQDM_DISABLE.
    if hidden:
        return tqdm(disable=True)
    return tqdm(
        desc=label, total=total, unit=f" {unit}", unit_scale=True, delay=SECONDS_UNSEEN, leave=False, mininterval=1
    )

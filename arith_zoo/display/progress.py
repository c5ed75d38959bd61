"""A progress bar on standard error, for work that turns out to be slow."""

from tqdm import tqdm

SECONDS_UNSEEN = 2.0


def progress(label: str | None, total: int | None, unit: str) -> tqdm:
    return tqdm(
        desc=label, total=total, unit=f" {unit}", unit_scale=True, delay=SECONDS_UNSEEN, leave=False, mininterval=1
    )

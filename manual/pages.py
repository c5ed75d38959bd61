"""Every page that is generated, or has a generated table."""

from pathlib import Path

import arith_zoo
from arith_zoo.entries import catalogue
from arith_zoo.evaluation.experiments import EXPERIMENTS, running
from manual import card_pages, tables
from manual.results import DOCS, REPRODUCTION, ROOT


def written_pages() -> list[Path]:
    """The pages that people write. Only their marked tables are generated."""
    return [ROOT / "README.md", *sorted(DOCS.glob("*.md")), ROOT / "datasets" / "arith_steps" / "README.md"]


def current() -> dict[Path, str]:
    """The text that each page should have, given the present cards and results."""
    return {
        ROOT / "zoo" / "README.md": catalogue.readme(),
        **{DOCS / "cards" / f"{name}.md": card_pages.page(name) for name in arith_zoo.names()},
        **{
            REPRODUCTION / f"{name}.md": running.page(experiment, running.read(experiment, REPRODUCTION))
            for name, experiment in EXPERIMENTS.items()
        },
        **{path: tables.filled(path.read_text(encoding="utf-8")) for path in written_pages()},
    }

"""usage: python -m manual                   write the pages and tables from the cards and results
python -m manual figures           draw the pictures
python -m manual lengths           measure accuracy by operand length
python -m manual cards NAME...     measure these entries' cards again, with the same weights
python -m manual public FILE...    measure the exact families on problem files
python -m manual seeds FOLDER...   record the runs of the grid's seed sweeps
python -m manual bases FOLDER...   record runs in other bases
python -m manual scans FOLDER...   record the runs of the scans, of any seed and base
python -m manual plain_fit         train with plain `fit` on the large TFDS config
"""

import sys

from arith_zoo.core.storage import write_text
from manual import figures, pages, results

if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            for path, text in pages.current().items():
                write_text(path, text)
        case ["figures"]:
            figures.draw()
        case ["lengths"]:
            results.lengths()
        case ["cards", *names] if names:
            results.cards(names)
        case ["public", *files] if files:
            results.public(files)
        case ["seeds", *folders] if folders:
            results.seeds(folders)
        case ["bases", *folders] if folders:
            results.bases(folders)
        case ["scans", *folders] if folders:
            results.scans(folders)
        case ["plain_fit"]:
            results.plain_fit()
        case _:
            sys.exit(__doc__)

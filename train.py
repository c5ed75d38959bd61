"""The same as `arith-zoo train`."""

import sys

from arith_zoo.cli import main

if __name__ == "__main__":
    sys.argv.insert(1, "train")
    sys.exit(main())

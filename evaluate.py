"""The same as `arith-zoo evaluate`."""

import sys

from arith_zoo.cli import main

if __name__ == "__main__":
    sys.argv.insert(1, "evaluate")
    sys.exit(main())

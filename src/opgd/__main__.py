"""`python -m opgd` is the `opgd` command."""

import sys

from opgd.replication.commands.cli import main

if __name__ == "__main__":
    sys.exit(main())

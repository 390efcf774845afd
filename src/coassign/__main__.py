"""`python -m coassign` is the `coassign` command."""

import sys

# The jobs are forked from this process, and no file of the user's may pass for a library there.
if not sys.flags.safe_path:
    del sys.path[0]

from coassign.cli.main import main

main(prog_name="coassign")

"""The `headwise` command: arguments, progress and exit status."""

import os
import sys

from headwise.cli.commands import app
from headwise.cli.progress import say
from headwise.errors import HeadwiseError, UsageError


def main() -> None:
    try:
        app(prog_name="headwise")
    except UsageError as error:
        say(f"headwise: {error}")
        sys.exit(2)
    except HeadwiseError as error:
        say(f"headwise: {error}")
        sys.exit(1)
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        say(f"headwise: {where}{error.strerror or error}")
        sys.exit(1)

"""The `headwise` command: arguments, progress and exit status."""

import os
import signal
import sys
from typing import Any, NoReturn

import typer

from headwise.cli.commands import app
from headwise.cli.progress import say, show_log
from headwise.errors import HeadwiseError, UsageError

# Click's error for a wrong call, which Typer does not export.
_WrongCall: Any = typer.BadParameter.__base__


def main() -> None:
    # An exception removes half-written files on its way out, as Ctrl-C does.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
    show_log()
    try:
        # Alone, Typer shows the help if there is no command, but four lines for a wrong call.
        sys.exit(app(prog_name="headwise", standalone_mode=not sys.argv[1:]))
    except _WrongCall as error:
        command = error.ctx.command_path if error.ctx else "headwise"
        _fail(2, f"{error.format_message().rstrip('.')}; see {command} --help")
    except UsageError as error:
        _fail(2, str(error))
    except HeadwiseError as error:
        _fail(1, str(error))
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        _fail(1, f"{where}{error.strerror or error}")
    except MemoryError:
        pass  # The memory is free again only once the error is gone.
    _fail(1, "out of memory; split the input, or use fewer --threads")


def _fail(status: int, message: str) -> NoReturn:
    say(f"headwise: {message}")
    sys.exit(status)

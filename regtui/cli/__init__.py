"""The command line. Nothing heavy is imported until the arguments have been read."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from regtui.cli.parsing import parse
from regtui.data.budget import reserve_sparingly
from regtui.errors import UserError


def main(argv: Sequence[str] | None = None) -> int:
    """Given no arguments this is the command itself, and it ends the process."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # the shell closed it
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    if argv is None:
        # OpenBLAS's idle threads would otherwise spin for a tenth of a second, on cores that reading needs.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
        reserve_sparingly()
    status = _run(sys.argv[1:] if argv is None else list(argv))
    if argv is None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
        # A normal exit would wait for a fit still under way, and can hang inside BLAS.
        os._exit(status)
    return status


def _run(argv: list[str]) -> int:
    try:
        call = parse(argv)
    except SystemExit as done:
        return int(done.code or 0)
    from regtui.cli.terminal import complain

    try:
        from regtui.cli.commands import carry_out

        status = carry_out(call)
        sys.stdout.flush()
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return 130
    except Exception as fault:
        if os.environ.get("REGTUI_DEBUG"):
            raise
        complain(UserError.of(fault), call)
        return 1
    return status

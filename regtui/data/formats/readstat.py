"""ReadStat, in a process of its own. It is written in C, and some damaged files crash it.

Run as a script, this file is that process: it answers pickled calls until its input ends.
"""

import os
import pickle
import subprocess
import sys
from collections import defaultdict
from types import SimpleNamespace
from typing import Any

# Helpers that are free for another call, by the process that started them: a fork must start its own.
_idle: dict[int, list["subprocess.Popen[bytes]"]] = defaultdict(list)


def call(function: str, *arguments: Any, **options: Any) -> tuple[Any, Any]:
    """The columns and the metadata that this function of pyreadstat's gives."""
    helper: Any = _free_helper()
    try:
        pickle.dump((function, arguments, options), helper.stdin)
        helper.stdin.flush()
        answer = pickle.load(helper.stdout)
    except BaseException as error:
        helper.kill()
        helper.communicate()
        if isinstance(error, EOFError | BrokenPipeError | pickle.UnpicklingError):
            raise RuntimeError("ReadStat crashed on it") from None
        raise
    _idle[os.getpid()].append(helper)
    if isinstance(answer, Exception):
        raise answer
    columns, about = answer
    return columns, about


def _free_helper() -> "subprocess.Popen[bytes]":
    try:
        return _idle[os.getpid()].pop()
    except IndexError:
        # -P keeps this folder's modules from hiding others, and a group of its own keeps Ctrl+C for us.
        return subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            process_group=0,
        )


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing the library prints is taken for an answer
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), answers)
        answers.flush()


def _answer(function: str, arguments: Any, options: Any) -> Any:
    try:
        import pyreadstat

        columns, about = getattr(pyreadstat, function)(*arguments, output_format="dict", **options)
    except MemoryError as error:
        return error
    except Exception as error:
        return RuntimeError(str(error))
    return columns, SimpleNamespace(**vars(about))


if __name__ == "__main__":
    _serve()

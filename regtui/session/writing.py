"""Writing a result to a file, so that neither the data nor an earlier result can be lost."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import BinaryIO

from regtui.data.origin import STDIN, TALLY, anywhere, is_path, is_pattern
from regtui.errors import UserError


def belongs_to(path: str, location: str) -> bool:
    """Whether writing at `path` would change this data: its file by any name, or a file of its folder."""
    location = location.removeprefix(TALLY)
    target, data = os.path.expanduser(path), os.path.expanduser(location)
    if location == STDIN:
        return _is_standard_input(target)
    if not is_path(location):
        return False
    if is_pattern(data):
        return _matches(os.path.abspath(target), anywhere(data))
    if os.path.isdir(data):
        return Path(os.path.realpath(target)).is_relative_to(os.path.realpath(data))
    return os.path.exists(target) and os.path.exists(data) and os.path.samefile(target, data)


def _is_standard_input(path: str) -> bool:
    """As it is after `regtui - < data.csv`."""
    try:
        return os.path.samestat(os.stat(path), os.fstat(sys.stdin.fileno()))
    except (OSError, ValueError):  # there is no such file yet, or the input is no file
        return False


def _matches(path: str, pattern: str) -> bool:
    if "**" in pattern:  # it stands for any number of folders, as a star does to fnmatch
        return fnmatch(path, pattern.replace("**/", "*"))
    return Path(path).match(pattern)


def refuse_data(path: str, locations: Iterable[str]) -> None:
    for location in locations:
        if belongs_to(path, location):
            single = location == STDIN or os.path.isfile(os.path.expanduser(location))
            relation = "is the data itself" if single else f"would become part of the data, {location}"
            raise UserError(f"{path} {relation}, and regtui never writes there.", "Choose another name.")


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """A file whose content becomes that of `path`, but only if the block ends well.

    It has no name while it is written, so a process that is killed leaves none of the user's rows behind.
    """
    target = os.path.expanduser(path)
    if os.path.isdir(target):
        raise UserError(f"{path} is a folder.", "Add a name for the file.")
    if os.path.exists(target) and not os.path.isfile(target):
        raise UserError(f"{path} is not an ordinary file.", "Choose another name.")
    target = os.path.realpath(target)
    try:
        with tempfile.TemporaryFile(dir=os.path.dirname(target)) as nameless:
            yield nameless
            nameless.seek(0)
            _put_in_place(nameless, target)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.", "Choose another place.") from None


def _put_in_place(content: BinaryIO, target: str) -> None:
    """Through a draft in plain sight, so that a full disk leaves the old file whole."""
    draft = f"{target}.{os.getpid()}.part"
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            shutil.copyfileobj(content, file, 2**20)
        os.replace(draft, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)

"""The bytes behind a Source: a file left on disk, or bytes in memory; unpacked and decoded on request."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from regtui.errors import UserError, listing
from regtui.work import checkpoint

MB = 2**20
ALWAYS_FITS = 200 * MB
# Tables pack 3 to 50 times smaller. Far beyond that, a small file can be made to fill any memory.
MOST_PACKING, BOMB_SIZE = 200, 256 * MB
CODECS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
PACKINGS = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P)",
    "xz": rb"\xfd7zXZ\0",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "zip": rb"PK(\x03\x04|\x05\x06)",
}


@dataclass(frozen=True)
class Content:
    name: str
    size: int
    data: bytes = b""
    path: Path | None = None
    stamp: str = ""

    @classmethod
    def of(cls, name: str, data: bytes) -> "Content":
        return cls(name, len(data), data)

    @classmethod
    def at(cls, path: Path) -> "Content":
        status = path.stat()
        return cls(path.name, status.st_size, path=path.absolute(), stamp=_stamp(status))

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """Refuses a file that has changed, since its columns would not belong with those read before."""
        if self.path is None:
            yield io.BytesIO(self.data)
            return
        try:
            file = self.path.open("rb")
        except OSError as error:
            raise unreadable(self.name, error) from None
        with file:
            self._check(file)
            yield file
            self._check(file)

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        size = max(0, (self.size if stop is None else min(stop, self.size)) - start)
        ensure_room(size, self.name)
        with self.opened() as file:
            file.seek(start)
            return file.read(size)

    def _check(self, file: IO[bytes]) -> None:
        if _stamp(os.fstat(file.fileno())) != self.stamp:
            raise UserError(f"{self.name} has changed since it was opened.", "Open it again.")


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size}-{status.st_mtime_ns}"


def unreadable(name: str, error: OSError) -> UserError:
    return UserError(f"Cannot read {name}: {(error.strerror or str(error)).lower()}.")


def ensure_room(size: float, name: str) -> None:
    """Refuse before taking `size` bytes, if that is over half of the free memory: a fit needs the rest."""
    if size <= ALWAYS_FITS:
        return
    import psutil

    free = psutil.virtual_memory().available
    if 2 * size > free:
        raise UserError(
            f"{name} is too large: it needs about {2 * size / 1e9:,.1f} GB of memory, "
            f"and {free / 1e9:,.1f} GB is free.",
            "Use fewer columns, or a sample of the rows.",
        )


def ensure_unpackable(size: int, content: Content) -> None:
    if size > max(BOMB_SIZE, MOST_PACKING * content.size):
        raise UserError(
            f"{content.name} unpacks to more than {MOST_PACKING} times its size.",
            "If it is sound, unpack it first.",
        )
    ensure_room(size, content.name)


@contextmanager
def parsing(name: str, format: str) -> Iterator[None]:
    """Around a library's reader. Each has its own errors for a damaged file; a Rust panic is no Exception."""
    try:
        yield
    except UserError:
        raise
    except MemoryError:
        raise UserError(f"{name} is too large for the memory that is free.") from None
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        reason = " ".join(str(error).split())[:120].rstrip(".") or type(error).__name__
        raise UserError(
            f"Cannot read {name} as {format}: {reason}.", "It may be damaged or cut off."
        ) from None


def packing_of(head: bytes) -> str:
    return next((packing for packing, magic in PACKINGS.items() if re.match(magic, head)), "")


def unpacked(content: Content, packing: str) -> Content:
    with (
        parsing(content.name, packing),
        content.opened() as file,
        _unpacker(file, packing, content.name) as stream,
    ):
        whole = io.BytesIO()
        while part := stream.read(16 * MB):
            checkpoint()
            whole.write(part)
            ensure_unpackable(whole.tell(), content)
        return Content.of(content.name, whole.getvalue())


def _unpacker(file: IO[bytes], packing: str, name: str) -> Any:
    if packing == "zip":
        from zipfile import ZipFile

        archive = ZipFile(file)
        # Leave out folders, and the hidden files that macOS adds.
        members = [member for member in archive.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX)", member)]
        if len(members) != 1:
            raise UserError(
                f"{name} holds {listing(members, 4) or 'nothing'}.", "Unpack the one table to read."
            )
        return archive.open(members[0])
    if packing == "xz":
        import lzma

        return lzma.open(file)
    import pyarrow as pa

    return pa.CompressedInputStream(pa.BufferReader(file.read()), packing)


def encoding_of(sample: bytes, name: str) -> str:
    """A sample of plain ASCII leaves the question open for the rest."""
    # UTF-16 without its mark is ASCII too, but half of it is zeros.
    if sample.isascii() and 4 * sample.count(0) <= len(sample):
        return "ascii"
    import chardet

    found = chardet.detect(sample, include_encodings=CODECS, compat_names=False, max_bytes=len(sample))
    if found["encoding"] is None:
        raise UserError(
            f"{name} is not a table in a format that regtui reads.",
            "It reads delimited text, Excel, ODS, Parquet, Feather, JSON and Stata.",
        )
    return found["encoding"]


def in_utf8(content: Content, encoding: str) -> Content:
    if encoding in ("ascii", "utf-8", "utf-8-sig"):
        return content
    ensure_room(3 * content.size, content.name)
    try:
        return Content.of(content.name, content.read().decode(encoding).encode())
    except UnicodeError:
        raise misencoded(content.name, encoding) from None
    except (LookupError, ValueError):
        raise UserError(f"There is no encoding named '{encoding}'.", "Try utf-8, utf-16 or cp1252.") from None


def misencoded(name: str, encoding: str) -> UserError:
    return UserError(
        f"{name} is not all {encoding} text.", "Name its encoding, for example --encoding cp1252."
    )

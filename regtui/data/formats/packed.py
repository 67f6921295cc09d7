"""Files packed by gzip, bzip2, xz, zstd or zip."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from regtui.data.content import Content, Spool, ensure_unpackable, parsing, pieces_of
from regtui.errors import UserError, listing

PACKINGS = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P)",
    "xz": rb"\xfd7zXZ\0",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "zip": rb"PK(\x03\x04|\x05\x06)",
}


def packing_of(head: bytes) -> str:
    return next((packing for packing, magic in PACKINGS.items() if re.match(magic, head)), "")


def unpacked(content: Content, packing: str, spool: Spool) -> Content:
    def checked(pieces: Iterable[bytes]) -> Iterator[bytes]:
        size = 0
        for piece in pieces:
            size += len(piece)
            ensure_unpackable(size, content)
            yield piece

    with parsing(content.name, packing), content.opened() as file:
        # Arrow closes the file when its stream goes, so the stream must outlive this block.
        stream = _unpacker(file, packing, content.name)
        return spool.keep(content.name, checked(pieces_of(stream)))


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

    return pa.CompressedInputStream(pa.PythonFile(file, "r"), packing)

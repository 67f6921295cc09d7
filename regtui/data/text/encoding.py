"""From bytes to text."""

import codecs
from collections.abc import Iterable, Iterator, Sequence

from regtui.errors import UserError

# With more candidates, small Western files are mistaken for Cyrillic or Japanese ones.
CODECS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
# Text may hold a bell, a backspace, an end-of-file mark, an escape, or Hive's or ASCII's own separator.
# chardet takes those for binary data.
_CONTROLS = bytes.maketrans(b"\a\b\x1a\x1b\x01\x1f", b"      ")


def decode(data: bytes, name: str, encoding: str = "", *, whole: bool = True) -> tuple[str, str]:
    """The text, and its encoding: the one given, or else a guess. Unless `whole`, the data may be cut off."""
    if not encoding:
        import chardet

        sample = data.translate(_CONTROLS) or b" "
        found = chardet.detect(sample, include_encodings=CODECS, compat_names=False, max_bytes=len(sample))
        encoding = found["encoding"] or ""
    if not encoding:
        raise UserError(
            f"{name} is not a table in a format that regtui reads.",
            "If it is text, name its encoding, as in --encoding shift_jis.",
        )
    try:
        b"\0\0\0\0".decode(encoding)  # refuses codecs such as hex, which do not make text
        return codecs.getincrementaldecoder(encoding)().decode(data, final=whole), encoding
    except UnicodeError:
        raise misencoded(name, encoding) from None
    except (LookupError, ValueError):
        raise UserError(f"There is no encoding named '{encoding}'.", "Try utf-8, utf-16 or cp1252.") from None


def decode_each(values: Sequence[bytes], name: str, encoding: str = "") -> list[str]:
    """Texts that share one encoding."""
    encoding = decode(b"\n".join(values), name, encoding)[1]
    try:
        return [value.decode(encoding) for value in values]
    except UnicodeError:
        raise misencoded(name, encoding) from None


def recoded(pieces: Iterable[bytes], name: str, encoding: str) -> Iterator[bytes]:
    """A long text as UTF-8, piece by piece."""
    return map(str.encode, decode_pieces(pieces, name, encoding))


def decode_pieces(pieces: Iterable[bytes], name: str, encoding: str) -> Iterator[str]:
    try:
        yield from codecs.iterdecode(pieces, encoding)
    except UnicodeError:
        raise misencoded(name, encoding) from None


def misencoded(name: str, encoding: str) -> UserError:
    return UserError(f"{name} is not all {encoding} text.", "Name its encoding, as in --encoding cp1252.")

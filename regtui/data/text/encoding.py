"""From bytes to text."""

import codecs

from regtui.errors import UserError

# With more candidates, small Western files are mistaken for Cyrillic or Japanese ones.
CODECS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def decode(data: bytes, name: str, encoding: str = "", *, whole: bool = True) -> tuple[str, str]:
    """The text, and its encoding: the one given, or else a guess. Unless `whole`, the data may be cut off."""
    import chardet

    encoding = (
        encoding
        or chardet.detect(data, include_encodings=CODECS, compat_names=False, max_bytes=len(data))["encoding"]
        or ""
    )
    if not encoding:
        raise UserError(
            f"{name} is not a table in a format that regtui reads.",
            "It reads delimited text, Excel, ODS, Parquet, Feather, JSON, Stata, SPSS, SAS, R and SQLite.",
        )
    try:
        b"\0\0\0\0".decode(encoding)  # refuses codecs such as hex, which do not make text
        return codecs.getincrementaldecoder(encoding)().decode(data, final=whole), encoding
    except UnicodeError:
        raise misencoded(name, encoding) from None
    except (LookupError, ValueError):
        raise UserError(f"There is no encoding named '{encoding}'.", "Try utf-8, utf-16 or cp1252.") from None


def misencoded(name: str, encoding: str) -> UserError:
    return UserError(f"{name} is not all {encoding} text.", "Name its encoding, as in --encoding cp1252.")

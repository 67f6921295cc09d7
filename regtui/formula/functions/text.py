"""Functions of text. Each works on a column's distinct values, not on its rows."""

import re
from collections.abc import Callable

import numpy as np

from regtui.data.columns import Categories, MixedColumn, Numbers
from regtui.data.strings import in_arrow, values_of
from regtui.errors import UserError
from regtui.formula.functions.declaring import Use, function
from regtui.formula.values import (
    FALSE,
    Value,
    as_categories,
    as_column,
    as_flag,
    as_text,
    as_whole,
    logical,
    relabel,
)

LONGEST = 10**9
# R's classes hold the letters of any alphabet, and RE2's only English ones. These go inside [ ].
LETTER_CLASSES = {
    "[:alpha:]": r"\p{L}",
    "[:alnum:]": r"\p{L}\p{N}",
    "[:upper:]": r"\p{Lu}",
    "[:lower:]": r"\p{Ll}",
    r"\w": r"\p{L}\p{N}_",
}
OUTSIDE_BRACKETS = {r"\w": r"[\p{L}\p{N}_]", r"\W": r"[^\p{L}\p{N}_]", r"\<": r"\b", r"\>": r"\b"}
CLASS = r"\[:\w+:\]|\\."
BRACKETS = rf"\[\^?\]?(?:{CLASS}|[^\]\\])*+\]"


def _cells(x: Value) -> Categories:
    column = as_column(x)
    if isinstance(column, Numbers) and column.format and not column.format.startswith(("%Y-%m", "ISO")):
        raise UserError(
            "This column was read as dates, so its text is no longer the file's.",
            "Use year(x), quarter(x), month(x) or weekday(x).",
        )
    return column.cells if isinstance(column, MixedColumn) else as_categories(column, limited=False)


def _respelt(x: Value, change: Callable[[str], str]) -> Categories:
    """Plain text, whatever order the levels had."""
    column = _cells(x)
    return relabel(Categories(column.codes, ()), [change(level) for level in column.levels])


@function("tolower", r="tolower({x:text})", python="{x:text}.str.lower()")
def tolower(x: Value) -> Value:
    return _respelt(x, str.lower)


@function("toupper", r="toupper({x:text})", python="{x:text}.str.upper()")
def toupper(x: Value) -> Value:
    return _respelt(x, str.upper)


def _ends(start: Value, stop: Value | None) -> tuple[int, int]:
    last = LONGEST if stop is None else as_whole(stop, "last position", 0, LONGEST)
    return max(1, as_whole(start, "first position", -LONGEST, LONGEST)), last


def _substr_spelt(template: str, use: Use) -> str:
    first, last = _ends(use.value("start"), use.value("stop") if "stop" in use.given else None)
    return use.fill(template, first=first, before=first - 1, last=last)


@function(
    "substr",
    r=lambda use: _substr_spelt("substr({x:text}, {first}, {last})", use),
    python=lambda use: _substr_spelt("{x:text}.str[{before}:{last}]", use),
)
def substr(x: Value, start: Value, stop: Value | None = None) -> Value:
    """Characters count from 1, and both ends are included."""
    first, last = _ends(start, stop)
    return _respelt(x, lambda level: level[first - 1 : last])


def _grepl_spelt(template: str, use: Use) -> str:
    folded, fixed = (name in use.given and as_flag(use.value(name)) for name in ("ignore_case", "fixed"))
    pattern = as_text(use.value("pattern"))
    return use.fill(template, regex=_regex(pattern, folded, fixed))


@function(
    "grepl",
    r=lambda use: _grepl_spelt("grepl({regex}, {x:text}, perl = TRUE)", use),
    python=lambda use: _grepl_spelt("matches({x:text}, {regex})", use),
)
def grepl(
    pattern: Value, x: Value, ignore_case: Value = FALSE, perl: Value = FALSE, fixed: Value = FALSE
) -> Value:
    """By RE2, which takes linear time on any pattern. As in R, a missing value does not match."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if not isinstance(pattern, str):
        raise UserError("The pattern comes first, in quotes.", 'Write grepl("^north", region).')
    column = _cells(x)
    try:
        found = pc.match_substring_regex(
            in_arrow([*column.levels, ""]), _regex(pattern, as_flag(ignore_case), as_flag(fixed))
        )
    except (pa.ArrowInvalid, UnicodeError) as fault:
        raise UserError(
            f"This pattern cannot be used: {str(fault).removeprefix('Invalid regular expression: ')}.",
            "To find the text as it stands, add fixed = TRUE. Look-around and back-references are not read.",
        ) from None
    return logical(np.append(values_of(found.cast(pa.int8()), np.bool_)[:-1], False)[column.codes])


def _regex(pattern: str, folded: bool, fixed: bool) -> str:
    if fixed:
        pattern = "".join("\\" + each if each in "\\.^$|()[]{}*+?" else each for each in pattern)
    else:
        pattern = re.sub(rf"{BRACKETS}|\\.", _as_in_r, pattern)
    return "(?i)" + pattern if folded else pattern


def _as_in_r(part: re.Match[str]) -> str:
    if part[0].startswith("["):
        return re.sub(CLASS, lambda inner: LETTER_CLASSES.get(inner[0], inner[0]), part[0])
    return OUTSIDE_BRACKETS.get(part[0], part[0])

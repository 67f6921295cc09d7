"""Every setting, once: its option on the command line, the field that holds it, and its spelling as text.

The command line, the command that repeats a model, and the app's menus of remedies all read these tables.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from regtui.errors import UserError
from regtui.model.inference.error_kind import read_error_kind
from regtui.session.table_settings import BELOW

LARGEST_ALPHA = 0.1  # statsmodels asks for alpha=0.05 where regtui, like R, asks for a level of 0.95
# What other programs call a setting, with its name here and a value for it.
OTHER_NAMES = {
    "cluster": ("se", "cluster:COLUMN"),
    **dict.fromkeys(("robust", "vcov", "vce", "cov_type"), ("se", "HC3")),
    **dict.fromkeys(("filter", "subset", "if"), ("where", "EXPR")),
    **dict.fromkeys(("delimiter", "delim"), ("sep", "CHAR")),
    **dict.fromkeys(("o", "out"), ("output", "FILE")),
    **{format: ("format", format) for format in ("csv", "json", "html", "latex", "markdown")},
}


@dataclass(frozen=True)
class Setting:
    option: str
    metavar: str  # empty for a switch, which takes no value
    help: str
    read: Callable[[str], Any] = str
    write: Callable[[Any], list[str]] = lambda value: [str(value)]  # a text for each use of the option
    combine: Callable[[Any, Any], Any] | None = None  # (so far, one more); None if it can be given only once
    stored_as: str = ""

    @property
    def keyword(self) -> str:
        """Its name in Python."""
        return self.option.replace("-", "_")

    @property
    def field(self) -> str:
        return self.stored_as or self.keyword

    def updated(self, value: Any, text: str) -> Any:
        """The field's value after one more use of the option."""
        return self.combine(value, self.read(text)) if self.combine else self.read(text)

    def checked(self, value: str | float) -> Any:
        """A single value from a file, which must be one that the option could have given."""
        return self.read(self.write(value)[0])


def _number(
    convert: Callable[[str], float], valid: Callable[[float], bool], wanted: str
) -> Callable[[str], Any]:
    def read(text: str) -> float:
        try:
            if valid(convert(text)):
                return convert(text)
        except ValueError:
            pass
        raise UserError(f"{text!r} is not {wanted}.")

    return read


def whole_number(least: int, most: int | None = None) -> Callable[[str], int]:
    if most is None:
        return _number(int, lambda number: least <= number, f"a whole number from {least} up")
    return _number(int, lambda number: least <= number <= most, f"a whole number from {least} to {most}")


positive_number = _number(float, lambda number: 0 < number < float("inf"), "a number above zero")


def named(text: str) -> tuple[str, str]:
    """NAME=VALUE."""
    name, equals, value = text.partition("=")
    if not equals:
        raise UserError(f"{text!r} is not NAME=VALUE.")
    return name.strip(), value.strip()


def _definition(text: str) -> tuple[str, str]:
    """`ratio = debt / equity`. A name in backticks may hold anything, an equals sign too."""
    text = text.strip()
    if text.startswith("`") and "`" in text[1:]:
        name, _, rest = text[1:].partition("`")
        stray, equals, expression = rest.partition("=")
        name = "" if stray.strip() else name
    else:
        name, equals, expression = text.partition("=")
    if not (name.strip() and equals and expression.strip()) or expression.startswith("="):
        raise UserError(f"{text!r} does not name a column.", 'Write "ratio = debt / equity".')
    return name.strip(), expression.strip()


def _written_definitions(definitions: tuple[tuple[str, str], ...]) -> list[str]:
    return [f"`{name}` = {text}" if "=" in name else f"{name} = {text}" for name, text in definitions]


def _renaming(text: str) -> tuple[str, str]:
    """TERM=NAME, split at the first equals sign outside brackets: a term may be `ns(x, df = 3)1`."""
    depth = 0
    for place, character in enumerate(text):
        if character in "([":
            depth += 1
        elif character in ")]":
            depth -= 1
        elif character == "=" and depth <= 0:
            return text[:place].strip(), text[place + 1 :].strip()
    return named(text)


def _items(text: str) -> tuple[str, ...]:
    """A list parted by the commas that stand outside brackets."""
    items, depth = [""], 0
    for character in text:
        if character in "([":
            depth += 1
        elif character in ")]":
            depth -= 1
        if character == "," and depth <= 0:
            items.append("")
        else:
            items[-1] += character
    return tuple(item.strip() for item in items if item.strip())


def _rows(text: str) -> frozenset[int]:
    row = _number(int, lambda number: number > 0, "one of the row numbers from 1, such as 11,167")
    return frozenset(map(row, _items(text)))


def _stars(text: str) -> tuple[float, ...]:
    if text.strip().lower() == "none":
        return ()
    cutoff = _number(float, lambda p: 0 < p < 1, "a p-value; write 0.1,0.05,0.01, or none")
    return tuple(sorted(set(map(cutoff, _items(text))), reverse=True))


def _error_kind(text: str) -> str:
    read_error_kind(text)
    return text


def _below(text: str) -> str:
    if text not in BELOW:
        raise UserError(f"{text!r} is not one of {', '.join(BELOW)}.")
    return text


def _both_hold(first: str, second: str) -> str:
    return f"({first}) & ({second})" if first.strip() and second.strip() else first + second


def _append(items: tuple[Any, ...], item: Any) -> tuple[Any, ...]:
    return (*items, item)


def _extend(items: tuple[Any, ...], more: tuple[Any, ...]) -> tuple[Any, ...]:
    return (*items, *more)


def _listed(items: Any) -> list[str]:
    return [",".join(map(str, items))]


def _level(text: str) -> float:
    """0.9 or 90%."""
    wanted = "between 0 and 1, such as 0.9; for 95%, give 0.95"
    level: float = _number(_share, lambda p: 0 < p < 1, wanted)(text)
    if level <= LARGEST_ALPHA and "%" not in text:
        raise UserError(
            f"{text!r} looks like a significance level, and this is the confidence level.",
            f"Give {1 - level:.12g}, or {_written_level(level)[0]} for intervals so narrow.",
        )
    return level


def _share(text: str) -> float:
    number, percent, rest = text.strip().partition("%")
    return round(float(number) / 100, 12) if percent and not rest else float(text)


def _written_level(level: float) -> list[str]:
    return [f"{100 * level:.12g}%" if level <= LARGEST_ALPHA else str(level)]


# Fields of an Origin.
READER = (
    Setting("sep", "CHAR", "field separator: a character, tab or space"),
    Setting("decimal", "CHAR", "decimal mark: . or ,"),
    Setting("encoding", "NAME", "such as utf-8, cp1251 or shift_jis"),
    Setting("sheet", "NAME", "a workbook's sheet, by name or number"),
    Setting("na", "VALUE", "a value that means missing; repeat for more, or give none", str, list, _append),
    Setting("skip", "N", "skip this many lines above the header", whole_number(0)),
    Setting("max-rows", "N", "read only the first rows", whole_number(1)),
    Setting("table", "NAME", "a database's table"),
    Setting("query", "SQL", "a query of a database"),
    Setting("stack", "A,B", "turn these columns into name and value", _items, _listed),
)
# Fields of a State.
ROWS = (
    Setting(
        "let", "'NAME = EXPR'", "add a column; repeat for more", _definition, _written_definitions, _append
    ),
    Setting("where", "EXPR", "use only the rows where this is true; repeat for more", combine=_both_hold),
    Setting(
        "drop-rows",
        "11,167",
        "leave out these rows, counted from 1",
        _rows,
        lambda rows: _listed(sorted(rows)),
        stored_as="excluded",
    ),
    Setting("time", "COLUMN", "the order of rows, for lags and Newey-West errors"),
    Setting("unit", "COLUMN", "what is followed through time, such as firm"),
)
MODEL = (
    Setting("weights", "EXPR", "each row's precision"),
    Setting("counts", "EXPR", "how many times each row was seen"),
    Setting("se", "KIND", "classical, HC0 to HC3, cluster:COLUMN or HAC:LAGS", _error_kind),
    Setting("level", "P", "confidence level (default 0.95)", _level, _written_level),
)
EACH = Setting("each", "COLUMN", "fit each group apart")
BY = Setting("by", "EXPR", "colour charts by this")
STATE = (*ROWS, *MODEL, EACH, BY)
# Fields of TableSettings.
TERMS = (
    Setting("keep", "TERMS", "show these terms or patterns, in this order", _items, list, _extend),
    Setting("drop", "TERMS", "hide these terms or patterns", _items, list, _extend),
)
TABLE = (
    Setting("title", "TEXT", "a title for the table"),
    *TERMS,
    Setting("rename", "TERM=NAME", "what to call a term; repeat for more", _renaming, combine=_append),
    Setting("digits", "N", "decimal places", whole_number(0, 15)),
    Setting("stars", "P,P,P", "the p-values that earn a star, or none", _stars),
    Setting("stats", "NAMES", "the rows under the rule, such as nobs,r.squared", _items),
    Setting("below", "WHAT", f"under each estimate: {', '.join(BELOW)}", _below),
    Setting("common-rows", "", "refit every model on the rows that all use", lambda text: True),
)
SETTINGS = {setting.option: setting for setting in (*READER, *STATE, *TABLE)}

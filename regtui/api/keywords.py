"""Python's keywords as settings. Each has the name and the meaning of an option of the command line."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import fields, replace
from numbers import Integral, Real
from operator import index
from typing import Any, TypeVar

from regtui.data.origin import Origin
from regtui.errors import UserError, suggestion
from regtui.session.settings import MODEL, OTHER_NAMES, READER, ROWS, TABLE, Setting
from regtui.session.state import State
from regtui.session.table_settings import TableSettings

Holder = TypeVar("Holder", State, Origin, TableSettings)

HINTS = {
    "where": 'Write where="year > 2000".',
    "weights": "Put them in a column, and name it.",
    "counts": "Put them in a column, and name it.",
    "se": 'Write se="HC3".',
}


def with_settings(state: State, **keywords: Any) -> State:
    """`state` with the model's keywords of `lm` applied. None puts one back to its default."""
    return _applied(state, (*ROWS, *MODEL), keywords)


def with_reader_settings(origin: Origin, **keywords: Any) -> Origin:
    return _applied(origin, READER, keywords)


def with_table_settings(table: TableSettings, **keywords: Any) -> TableSettings:
    return _applied(table, TABLE, keywords)


def unknown_setting(name: str, known: list[str]) -> UserError:
    keyword, example = OTHER_NAMES.get(name, ("", ""))
    hint = f'Write {keyword}="{example}".' if keyword in known else suggestion(name, known, "Settings")
    return UserError(f"There is no setting named '{name}'.", hint)


def _applied(holder: Holder, settings: tuple[Setting, ...], keywords: Mapping[str, Any]) -> Holder:
    known = {setting.keyword: setting for setting in settings}
    defaults = {field.name: field.default for field in fields(holder)}
    changes: dict[str, Any] = {}
    for name, value in keywords.items():
        if name not in known:
            raise unknown_setting(name, list(known))
        setting = known[name]
        if value is None or (isinstance(value, str) and not value):
            changes[setting.field] = defaults[setting.field]
        else:
            changes[setting.field] = CONVERTERS.get(name, _from_text)(setting, value)
    if "excluded" in changes:  # these rows are chosen in the data as it is now
        changes["stamp"] = ""
    return replace(holder, **changes)


def as_text(value: Any, what: str, hint: str = "") -> str:
    if not isinstance(value, str):
        raise UserError(f"{what} must be text, not {type(value).__name__}.", hint)
    return value


def _from_text(setting: Setting, value: Any) -> Any:
    return setting.read(as_text(value, f"{setting.keyword}=", HINTS.get(setting.keyword, "")))


def _from_number(setting: Setting, value: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, str | Real):
        raise UserError(f"{setting.keyword}= takes a number, not {type(value).__name__}.")
    try:
        return setting.read(str(value))
    except UserError as error:
        raise UserError(f"In {setting.keyword}=, {error.message}", error.hint) from None


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _filters(setting: Setting, value: Any) -> str:
    combined = ""
    for item in value if isinstance(value, list | tuple) else [value]:
        combined = setting.updated(combined, as_text(item, "where=", HINTS["where"]))
    return combined


def _missing_values(setting: Setting, value: Any) -> tuple[str, ...]:
    return tuple(map(str, _several(value)))


def _names(setting: Setting, value: Any) -> Any:
    """A list of names, or one text with commas as on the command line."""
    if isinstance(value, str):
        return setting.read(value)
    items = (str(item) if isinstance(item, Integral) else item for item in _several(value))
    return tuple(as_text(item, f"Each item of {setting.keyword}=") for item in items)


def _pairs(setting: Setting, value: Any) -> tuple[tuple[str, str], ...]:
    what = f"Each item of {setting.keyword}="
    if isinstance(value, Mapping):
        return tuple((as_text(name, what), as_text(text, what)) for name, text in value.items())
    return tuple(setting.read(as_text(item, what, "Give a dict.")) for item in _several(value))


def _stars(setting: Setting, value: Any) -> Any:
    if value is True:
        return None
    return setting.read(",".join(map(str, _several(value))) if value is not False else "none")


def _rows(setting: Setting, value: Any) -> frozenset[int]:
    with suppress(TypeError):
        rows = list(value)
        if not any(isinstance(row, bool) for row in rows):  # a mask would pass for rows 0 and 1
            return frozenset(map(index, rows))
    raise UserError(
        "drop_rows= takes a list of row numbers such as [11, 167].", "For a condition, use where=."
    )


CONVERTERS: dict[str, Callable[[Setting, Any], Any]] = {
    **dict.fromkeys(("level", "skip", "max_rows", "digits", "sheet"), _from_number),
    **dict.fromkeys(("stack", "keep", "drop", "stats"), _names),
    **dict.fromkeys(("let", "rename"), _pairs),
    "where": _filters,
    "na": _missing_values,
    "stars": _stars,
    "drop_rows": _rows,
    "common_rows": lambda setting, value: bool(value),
}
READER_KEYWORDS = tuple(setting.keyword for setting in READER)

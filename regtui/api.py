"""regtui from Python: a thin face on an Analysis."""

import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from operator import index
from typing import Any, TypeAlias
from weakref import finalize

import numpy as np
import pandas as pd

from regtui.data.columns import Categories, Doubtful, Numbers
from regtui.data.formats.frames import frame_of
from regtui.data.opening import frame_source
from regtui.data.origin import Origin
from regtui.data.source import Source
from regtui.errors import UserError, suggestion
from regtui.formula.terms import updated
from regtui.model.design.store import Store
from regtui.render.export import export, page
from regtui.render.terminal.lines import Look
from regtui.session.analysis import Analysis
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.views.blocks import Block, Cells, Journal, Table
from regtui.views.registry import CHARTS, VIEWS, Options, find_view
from regtui.views.tables.summary import note_blocks
from regtui.work import LONG, spread

Data: TypeAlias = pd.DataFrame | Mapping[str, Any] | Sequence[Mapping[str, Any]] | str | os.PathLike[str]


class Output(str):
    """Text to print, which can also be had in another format."""

    blocks: Sequence[Block]

    def __new__(cls, blocks: Sequence[Block], width: int = 0, height: int = 20) -> "Output":
        look = Look(max(20, width or max(80, shutil.get_terminal_size().columns)), max(5, height))
        text = super().__new__(cls, "".join(export(blocks, "text", look)).rstrip("\n"))
        text.blocks = blocks
        return text

    def __repr__(self) -> str:
        return str(self)

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)

    def to(self, format: str) -> str:
        """As text, csv, json, markdown, html, latex or, for a chart, svg."""
        return "".join(export(self.blocks, format, Look()))

    def frame(self) -> pd.DataFrame:
        """Its first table."""
        return _frame(self.blocks)


class _Lease:
    """Shared by a Fit and its updates. When the last of them goes, so does the memory of their Store."""

    def __init__(self, store: Store) -> None:
        finalize(self, store.clear).atexit = False


class Fit:
    """A fitted model. It holds its own copy of the data, so later changes to a DataFrame do not reach it."""

    def __init__(self, analysis: Analysis, lease: _Lease | None = None) -> None:
        self._lease = lease or _Lease(analysis.store)
        analysis.cov  # noqa: B018 (whatever is wrong is raised here, not on first use)
        self._analysis = analysis

    def __repr__(self) -> str:
        return (
            f"<Fit {self.formula}: {self._analysis.model.n:,} rows, R² {self._analysis.model.r_squared:.4g}>"
        )

    @property
    def formula(self) -> str:
        return self._analysis.state.formula

    def _table(self, view: str, **options: Any) -> pd.DataFrame:
        return _frame(VIEWS[view](self._analysis, Options(records=True, **options)))

    def tidy(self) -> pd.DataFrame:
        """One row for each coefficient; an aliased one is NaN."""
        return self._table("tidy")

    def glance(self) -> pd.DataFrame:
        """One row for the model."""
        return self._table("glance")

    def augment(self) -> pd.DataFrame:
        """One row for each row used, with its fitted value, residual and influence."""
        return self._table("augment")

    def anova(self, type: int = 1) -> pd.DataFrame:
        """Type 1 tests each term after those before it, and type 2 after all that do not contain it."""
        return self._table("anova", type=type)

    def vif(self) -> pd.DataFrame:
        """The generalised variance inflation of each term."""
        return self._table("vif")

    def tests(self) -> pd.DataFrame:
        """Tests of the residuals."""
        return self._table("tests")

    def means(self, factor: str = "", pairs: bool = False) -> pd.DataFrame:
        """A factor's adjusted means; with `pairs`, their differences, with Holm's correction."""
        return self._table("means", x=_text(factor, "The factor's name"), pairs=pairs)

    def slopes(self, of: str = "") -> pd.DataFrame:
        """The slope in a column, or in a variable such as "log(x)", at each value it interacts with."""
        return self._table("slopes", x=_text(of, "The predictor's name"))

    def contrast(self, *hypotheses: str | Sequence[str]) -> pd.DataFrame:
        """Test linear hypotheses such as "sprayB = sprayF". Several get a last row, `joint`: their F test."""
        lists = (given if isinstance(given, list | tuple) else [given] for given in hypotheses)
        return self._table(
            "contrast", hypotheses=tuple(_text(text, "A hypothesis") for given in lists for text in given)
        )

    def predict(self, new_rows: Data, interval: str = "confidence") -> pd.DataFrame:
        """The new rows with their fitted values and a confidence or prediction interval."""
        return self._table("predict", new=open_data(new_rows), interval=interval)

    def update(self, formula: str = ". ~ .", **changes: Any) -> "Fit":
        """Refit, reusing what was computed. '.' stands for what was there; the keywords are those of `lm`."""
        state = with_settings(self._analysis.state, **changes)
        if _text(formula, "The formula") != ". ~ .":  # written anew, it may order an interaction otherwise
            state = replace(state, formula=str(updated(self._analysis.formula, formula)))
        return Fit(Analysis(self._analysis.store, state), self._lease)

    def notes(self) -> list[str]:
        """What deserves a second look, most important first."""
        return [note.text for note in self._analysis.notes]

    def summary(self) -> Output:
        """R's summary, then the notes."""
        return Output([*VIEWS["summary"](self._analysis), *note_blocks(self._analysis.notes)])

    def show(self, view: str, **options: Any) -> Output:
        """Any view by its name on the command line, such as "words" or "maths", for printing or export."""
        known = [field.name for field in fields(Options)]
        for name in options.keys() - known:
            raise UserError(f"There is no option named '{name}'.", suggestion(name, known, "Options"))
        return Output(find_view(view)(self._analysis, Options(**options)))

    def plot(
        self,
        kind: str = "fit",
        x: str = "",
        by: str = "",
        width: int = 0,
        height: int = 20,
        segments: bool = False,
    ) -> Output:
        """A chart as text; `.to("svg")` gives it as a drawing."""
        analysis = Analysis(self._analysis.store, replace(self._analysis.state, by=by))
        return Output(find_view(kind, CHARTS)(analysis, Options(x=x, segments=segments)), width, height)

    def code(self, lang: str = "r") -> str:
        """A script in "r" or "python" that repeats this fit."""
        from regtui.views.code import script

        return script(self._analysis, lang)

    def report(self) -> str:
        """One self-contained HTML page."""
        return "".join(page(self.formula, VIEWS["report"](self._analysis)))


def load(
    data: str | os.PathLike[str], *, sep: str = "", decimal: str = "", encoding: str = "", sheet: str = ""
) -> pd.DataFrame:
    """A file or a bundled dataset, read as the app reads it."""
    return open_data(data, sep=sep, decimal=decimal, encoding=encoding, sheet=sheet).to_frame()


def lm(
    formula: str,
    data: Data,
    *,
    where: str | None = None,
    weights: str | None = None,
    se: str | None = None,
    level: float = 0.95,
    drop_rows: Iterable[int] | None = None,
) -> Fit:
    """Fit a linear model to a DataFrame, a file or a bundled dataset. `drop_rows` counts from 1."""
    if not isinstance(formula, str):
        raise UserError("The formula comes first, as text.", 'Write lm("y ~ x", data).')
    source = open_data(data)
    if isinstance(data, pd.DataFrame) and data.empty:
        raise UserError("The data has no rows.")
    state = with_settings(
        State(source.origin, formula), where=where, weights=weights, se=se, level=level, drop_rows=drop_rows
    )
    return Fit(Analysis(Store(source), state))


def compare(*fits: Fit, title: str = "", labels: Sequence[str] = ()) -> Output:
    """Fits side by side, with F tests where they are nested."""
    if not fits or not all(isinstance(fit, Fit) for fit in fits):
        raise UserError("compare() takes one fit or more.", "Write compare(first, second).")
    first, *others = (fit._analysis for fit in fits)
    return Output(VIEWS["compare"](first, Options(others=tuple(others), title=title, labels=tuple(labels))))


def open_data(data: Data, **reading: Any) -> Source:
    if isinstance(data, str | os.PathLike):
        overrides: dict[str, Any] = {key: str(value) for key, value in reading.items() if value is not None}
        return Workspace().store(Origin(os.fspath(data), **overrides)).source
    frame = _as_frame(data)
    if frame.columns.empty:
        raise UserError("The data has no columns.")
    return frame_source(frame)


def _as_frame(data: Any) -> pd.DataFrame:
    """From a frame, a mapping of columns, one row, or a list of rows."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        data = data.to_dict()
    if isinstance(data, Mapping) and all(map(np.isscalar, data.values())):
        data = [data]
    records = isinstance(data, list) and all(isinstance(row, Mapping) for row in data)
    if not (records or isinstance(data, Mapping)):
        raise UserError(
            f"regtui cannot take data of type {type(data).__name__}.",
            "Give a DataFrame, a path or a dataset's name.",
        )
    try:
        return pd.DataFrame(data)
    except ValueError as error:
        raise UserError(f"These columns do not make a table: {error}.") from None


def _text(value: Any, what: str, hint: str = "") -> str:
    if not isinstance(value, str):
        raise UserError(f"{what} must be text, not {type(value).__name__}.", hint)
    return value


def _level(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise UserError("level= takes a number such as 0.95.") from None


def _rows(value: Any) -> frozenset[int]:
    with suppress(TypeError):
        rows = list(value)
        if not any(isinstance(row, bool) for row in rows):  # a mask would pass for rows 0 and 1
            return frozenset(map(index, rows))
    raise UserError(
        "drop_rows= takes a list of row numbers such as [11, 167].", "For a condition, use where=."
    )


# For each keyword of `lm`, the field of the State that it sets, and how its value is checked.
SETTINGS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "where": ("where", lambda value: _text(value, "where=", 'Write where="year > 2000".')),
    "weights": ("weights", lambda value: _text(value, "weights=", "Put them in a column, and name it.")),
    "se": ("se", lambda value: _text(value, "se=", 'Write se="HC3".') or State.se),
    "level": ("level", _level),
    "drop_rows": ("excluded", _rows),
}


def with_settings(state: State, **settings: Any) -> State:
    """`state` with the keywords of `lm` applied. None puts one back to its default."""
    for name, value in settings.items():
        if name not in SETTINGS:
            raise UserError(f"There is no setting named '{name}'.", suggestion(name, SETTINGS, "Settings"))
        field, checked = SETTINGS[name]
        state = replace(state, **{field: getattr(State, field) if value is None else checked(value)})
    return state


def _frame(blocks: Sequence[Block]) -> pd.DataFrame:
    table = next(
        (b.records if isinstance(b, Journal) else b for b in blocks if isinstance(b, Table | Journal)), None
    )
    if table is None:
        raise UserError("There is no table here.")

    def own(cells: Cells) -> Any:
        """A copy, so that editing the result cannot reach the fit."""
        if isinstance(cells, Numbers | Categories | Doubtful):
            return frame_of({"": cells})[""]
        return cells.copy() if isinstance(cells, np.ndarray) else pd.array(cells, dtype="str")

    cells = list(table.columns.values())
    copies = spread(own, cells) if len(cells[0]) > LONG else map(own, cells)
    return pd.DataFrame(dict(zip(table.columns, copies, strict=True)), copy=False)

"""regtui from Python: a thin face on an Analysis."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from operator import index
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from regtui.data.columns import Categories, Doubtful, Numbers
from regtui.data.frames import frame_of
from regtui.data.opening import frame_source
from regtui.data.origin import Origin
from regtui.data.source import Source
from regtui.errors import UserError
from regtui.formula.terms import updated
from regtui.model.store import Store
from regtui.render.export import export, page
from regtui.render.lines import Look
from regtui.session.analysis import Analysis
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.views.blocks import Block, Cells, Journal, Table
from regtui.views.registry import CHARTS, VIEWS, Options, find_view
from regtui.views.summary import note_blocks
from regtui.work import spread

Data: TypeAlias = pd.DataFrame | Mapping[str, Any] | str | os.PathLike[str]


class Output(str):
    """Text to print, which can also be had in another format."""

    blocks: Sequence[Block]

    def __new__(cls, blocks: Sequence[Block], width: int = 0, height: int = 20) -> "Output":
        look = Look(width or max(80, shutil.get_terminal_size().columns), height)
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


class Fit:
    """A fitted model. It holds its own copy of the data, so later changes to a DataFrame do not reach it."""

    def __init__(self, analysis: Analysis) -> None:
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
        return self._table("means", x=factor, pairs=pairs)

    def slopes(self, of: str = "") -> pd.DataFrame:
        """The slope in a column, or in a variable such as "log(x)", at each value it interacts with."""
        return self._table("slopes", x=of)

    def contrast(self, *hypotheses: str | Sequence[str]) -> pd.DataFrame:
        """Test linear hypotheses such as "sprayB = sprayF". Several get a last row, `joint`: their F test."""
        texts = (text for given in hypotheses for text in ([given] if isinstance(given, str) else given))
        return self._table("contrast", hypotheses=tuple(texts))

    def predict(self, new_rows: Data, interval: str = "confidence") -> pd.DataFrame:
        """The new rows with their fitted values and a confidence or prediction interval."""
        return self._table("predict", new=open_data(new_rows), interval=interval)

    def update(self, formula: str = ". ~ .", **changes: Any) -> "Fit":
        """Refit, reusing what was computed. '.' stands for what was there; the keywords are those of `lm`."""
        state = replace(self._analysis.state, formula=str(updated(self._analysis.formula, formula)))
        return Fit(Analysis(self._analysis.store, with_settings(state, **changes)))

    def notes(self) -> list[str]:
        """What deserves a second look, most important first."""
        return [note.text for note in self._analysis.notes]

    def summary(self) -> Output:
        """R's summary, then the notes."""
        return Output([*VIEWS["summary"](self._analysis), *note_blocks(self._analysis.notes)])

    def show(self, view: str, **options: Any) -> Output:
        """Any view by its name on the command line, such as "words" or "maths", for printing or export."""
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
        return (
            Workspace()
            .store(Origin(os.fspath(data), **{key: str(value) for key, value in reading.items()}))
            .source
        )
    if isinstance(data, Mapping):
        try:
            data = pd.DataFrame(data, index=[0] if all(map(np.isscalar, data.values())) else None)
        except ValueError as error:
            raise UserError(f"These columns do not make a table: {error}.") from None
    if not isinstance(data, pd.DataFrame):
        raise UserError(
            f"The data is a {type(data).__name__}.", "Give a DataFrame, a path or a dataset's name."
        )
    return frame_source(data)


def with_settings(state: State, **settings: Any) -> State:
    """`state` with the keywords of `lm` applied. None puts one back to its default."""
    changes: dict[str, Any] = {}
    for name, value in settings.items():
        if name in ("where", "weights", "se"):
            if not isinstance(value, str | None):
                raise UserError(
                    f"{name}= takes text, not a {type(value).__name__}.",
                    "Put the values in a column, and name it.",
                )
            changes[name] = value or getattr(State, name)
        elif name not in ("level", "drop_rows"):
            raise UserError(
                f"There is no setting named '{name}'.", "Settings: where, weights, se, level, drop_rows."
            )
        else:
            try:
                rows = () if value is None or name == "level" else value
                changes |= (
                    {"level": float(value)} if name == "level" else {"excluded": frozenset(map(index, rows))}
                )
            except (TypeError, ValueError):
                wanted = (
                    "a number such as 0.95" if name == "level" else "a list of row numbers such as [11, 167]"
                )
                raise UserError(f"{name}= takes {wanted}.") from None
    return replace(state, **changes)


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
    copies = spread(own, cells) if len(cells[0]) > 100_000 else map(own, cells)
    return pd.DataFrame(dict(zip(table.columns, copies, strict=True)), copy=False)

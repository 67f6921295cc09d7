"""A fitted model, and the same model fitted to each group. Every method is one view of an Analysis."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any
from weakref import finalize

import pandas as pd

from regtui.api.inputs import Data, new_rows_for
from regtui.api.keywords import as_text, with_settings, with_table_settings
from regtui.api.output import Output, frame_of_blocks
from regtui.errors import UserError, suggestion
from regtui.formula.naming import respelt
from regtui.formula.terms import updated
from regtui.render.export import page
from regtui.session.analysis import Analysis
from regtui.session.settings import TABLE
from regtui.session.table_settings import TableSettings
from regtui.views.blocks import Block
from regtui.views.registry import CHARTS, VIEWS, Options, check_fit, find_view
from regtui.views.tables.summary import note_blocks

Terms = str | Sequence[str] | None


class _Lease:
    """Shared by a fit and those made from it. When the last of them goes, so does their cache."""

    def __init__(self, analysis: Analysis) -> None:
        finalize(self, analysis.store.clear).atexit = False


class Results:
    """What one fit and a fit for each group have in common."""

    def __init__(
        self, analysis: Analysis, relative: "Results | None" = None, table: TableSettings = TableSettings()
    ) -> None:
        """A `relative` is another fit that shares the data."""
        self._lease: _Lease = relative._lease if relative else _Lease(analysis)
        self._analysis, self._table_settings = analysis, table
        check_fit(analysis)  # so that whatever is wrong is raised here, not on first use

    @property
    def formula(self) -> str:
        return self._analysis.state.formula

    @property
    def label(self) -> str:
        """Its heading in the saved analysis that it came from."""
        return self._analysis.state.label

    def _options(self, **given: Any) -> Options:
        table = {setting.keyword: given.pop(setting.keyword) for setting in TABLE if setting.keyword in given}
        known = [field.name for field in fields(Options)]
        for name in given.keys() - known:
            raise UserError(f"There is no option named '{name}'.", suggestion(name, known, "Options"))
        return Options(**given, table=with_table_settings(TableSettings(), **table))

    def _frame(self, view: str, **options: Any) -> pd.DataFrame:
        return frame_of_blocks(VIEWS[view](self._analysis, self._options(records=True, **options)))

    def _output(self, blocks: Sequence[Block], width: int = 0, height: int = 20) -> Output:
        return Output(blocks, [self._analysis.state.origin.location], width, height)

    def tidy(self, keep: Terms = None, drop: Terms = None) -> pd.DataFrame:
        """One row for each coefficient; an aliased one is NaN. `keep` and `drop` take terms or patterns."""
        return self._frame("tidy", keep=keep, drop=drop)

    def glance(self) -> pd.DataFrame:
        """One row for the model."""
        return self._frame("glance")

    def show(self, view: str, **options: Any) -> Output:
        """Any view by its name on the command line, such as "words" or "maths", for printing or export."""
        return self._output(find_view(view)(self._analysis, self._options(**options)))

    def _plot(self, kind: str, by: str, width: int, height: int, **options: Any) -> Output:
        analysis = self._analysis.with_state(replace(self._analysis.state, by=by))
        return self._output(find_view(kind, CHARTS)(analysis, self._options(**options)), width, height)

    def code(self, lang: str = "r") -> str:
        """A script in "r" or "python" that repeats this fit."""
        from regtui.codegen.scripts import script

        return script(self._analysis, lang)


class GroupFits(Results):
    """One model, fitted to each group apart. `tidy` and `glance` have the group in their first column."""

    def __repr__(self) -> str:
        return f"<GroupFits {self.formula}, for each {self._analysis.state.each}>"

    def summary(self) -> Output:
        """The groups side by side, and the test that they differ."""
        return self.show("summary")

    def test(self) -> pd.DataFrame:
        """The Wald test that the groups' coefficients differ."""
        from regtui.views.tables.several.groups import differ

        return frame_of_blocks(differ(self._analysis, Options(records=True)))

    def plot(self, kind: str = "forest", x: str = "", width: int = 0, height: int = 20) -> Output:
        """The estimate of one predictor in each group."""
        return self._plot(kind, "", width, height, x=x)


class Fit(Results):
    """A fitted model. It holds its own copy of the data, so later changes to a DataFrame do not reach it."""

    def __repr__(self) -> str:
        model = self._analysis.model
        return f"<Fit {self.formula}: {model.n:,} rows, R² {model.r_squared:.4g}>"

    def augment(self) -> pd.DataFrame:
        """One row for each row used, with its fitted value, residual and influence."""
        return self._frame("augment")

    def anova(self, type: int = 1) -> pd.DataFrame:
        """Type 1 tests a term after those before it, 2 after all that do not contain it, and 3 after all."""
        return self._frame("anova", type=type)

    def vif(self) -> pd.DataFrame:
        """The generalised variance inflation of each term."""
        return self._frame("vif")

    def tests(self) -> pd.DataFrame:
        """Tests of the residuals."""
        return self._frame("tests")

    def effects(self) -> pd.DataFrame:
        """One row for each level of each absorbed effect."""
        return self._frame("effects")

    def means(
        self,
        factor: str = "",
        pairs: bool = False,
        *,
        by: str | None = None,
        adjust: str = "holm",
        average: str = "equal",
        versus: object = None,
    ) -> pd.DataFrame:
        """A factor's adjusted means, or their differences: all `pairs`, or each level `versus` a control.

        `by` gives them within each level of another factor. `adjust` is "holm" or "tukey", and `average` is
        "equal" or "proportional".
        """
        return self._frame(
            "means",
            x=as_text(factor, "The factor's name"),
            pairs=pairs,
            by_factor=as_text(by or "", "by="),
            adjust=as_text(adjust, "adjust=").lower(),
            average=average,
            versus="" if versus is None else str(versus),
        )

    def slopes(self, of: str = "") -> pd.DataFrame:
        """The slope in a column, or in a variable such as "log(x)", at each value it interacts with."""
        return self._frame("slopes", x=as_text(of, "The predictor's name"))

    def contrast(self, *hypotheses: str | Sequence[str]) -> pd.DataFrame:
        """Test hypotheses such as "sprayB = sprayF". Several get a last row, `joint`: their F test."""
        lists = (given if isinstance(given, list | tuple) else [given] for given in hypotheses)
        texts = tuple(as_text(text, "A hypothesis") for given in lists for text in given)
        return self._frame("contrast", hypotheses=texts)

    def predict(self, new_rows: Data, interval: str = "confidence", unseen: str = "error") -> pd.DataFrame:
        """The new rows with their fitted values and a confidence or prediction interval.

        With `unseen="missing"`, a row with a level that the fit has not seen gets NaN.
        """
        new = new_rows_for(self._analysis.source, new_rows)
        return self._frame("predict", new=new, interval=interval, unseen=unseen)

    def validate(self, folds: int | str = 10, new: Data | None = None) -> pd.DataFrame:
        """The error of prediction on rows held out. `folds` is how many, or a column."""
        rows = None if new is None else new_rows_for(self._analysis.source, new)
        return self._frame("validate", folds=folds, new=rows)

    def update(self, formula: str = ". ~ .", **changes: Any) -> "Fit":
        """Refit, reusing what was computed. '.' stands for what was there; the keywords are those of `lm`."""
        state = with_settings(replace(self._analysis.state, label=""), **changes)
        if as_text(formula, "The formula") != ". ~ .":  # written anew, it may order an interaction otherwise
            source = self._analysis.with_state(state).source
            change = respelt(". " + formula if formula.lstrip().startswith("~") else formula, source)
            state = replace(state, formula=str(updated(self._analysis.formula, change)))
        return Fit(self._analysis.with_state(state), self)

    def step(self, criterion: str = "AIC") -> "Fit":
        """The model that stepwise selection by "AIC" or "BIC" leaves. `show("step")` has its path."""
        from regtui.views.tables.validation import selected

        return Fit(self._analysis.with_state(selected(self._analysis, criterion)), self)

    def each(self, column: str) -> GroupFits:
        """This model, fitted to each group of the column apart."""
        if not as_text(column, "The column's name").strip():
            raise UserError("each() needs a column.", 'Write each("continent").')
        return GroupFits(self._analysis.with_state(replace(self._analysis.state, each=column)), self)

    def notes(self) -> list[str]:
        """What deserves a second look, most important first."""
        return [note.text for note in self._analysis.notes]

    def summary(self) -> Output:
        """R's summary, then the notes."""
        return self._output([*VIEWS["summary"](self._analysis), *note_blocks(self._analysis.notes)])

    def plot(
        self,
        kind: str = "fit",
        x: str = "",
        by: str = "",
        width: int = 0,
        height: int = 20,
        segments: bool = False,
        **options: Any,
    ) -> Output:
        """A chart as text; `.to("svg")` gives a drawing, and `.frame()` its numbers.

        The other keywords are raw, means, bin_width, keep and drop.
        """
        return self._plot(kind, by, width, height, x=x, segments=segments, **options)

    def report(self) -> str:
        """One self-contained HTML page."""
        return "".join(page(self.formula, VIEWS["report"](self._analysis)))

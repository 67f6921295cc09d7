"""A verdict on each of the four things that least squares assumes, from the same tests as the notes."""

from dataclasses import dataclass

from regtui.model.diagnostics import symptoms
from regtui.model.diagnostics.notes import odd_rows
from regtui.model.diagnostics.related.units import come_in_groups
from regtui.model.fits.fit import Model


@dataclass(frozen=True)
class Verdict:
    """A test can only fail to find a fault, so `text` says "no sign of …", and never "passed"."""

    name: str
    text: str
    good: str  # what a sound model's chart looks like
    warning: bool = False
    row: int | None = None  # the position in the data, from 0, of the row that `text` names
    variable: str = ""  # the column that `text` names


GOOD = {
    "linearity": "a flat band around zero",
    "equal variance": "a flat line, evenly spread",
    "normality": "points along the line",
    "influence": "no point far from the rest",
}


def verdicts(model: Model) -> list[Verdict]:
    """Linearity, equal variance, normality and influence, in that order."""
    if model.perfect:
        return [Verdict(name, "no residuals to judge by", good) for name, good in GOOD.items()]
    return [_linearity(model), _equal_variance(model), _normality(model), _influence(model)]


def _linearity(model: Model) -> Verdict:
    if bend := symptoms.curvature(model, come_in_groups(model)):
        return _fault("linearity", f"curves along {bend.along or 'the fit'}", variable=bend.column)
    return _no_sign(model, "linearity", "a curve")


def _equal_variance(model: Model) -> Verdict:
    if fan := symptoms.unequal_variance(model):
        return _fault("equal variance", f"changes with {fan.along or 'the fit'}", variable=fan.column)
    return _no_sign(model, "equal variance", "a trend")


def _normality(model: Model) -> Verdict:
    if shape := symptoms.non_normality(model):
        return _fault("normality", shape)
    return _no_sign(model, "normality", "odd tails")


def _influence(model: Model) -> Verdict:
    if not model.has_leverage:
        return Verdict("influence", "no leverage to judge by", GOOD["influence"])
    note = next(odd_rows(model), None)
    if note is None or note.row is None:
        return _no_sign(model, "influence", "an odd row")
    fault = {"leverage-one": "has leverage 1", "outlier": "is an outlier", "influential": "pulls the fit"}
    return _fault("influence", f"{model.row_name(note.row)} {fault[note.kind]}", row=note.row)


def _fault(name: str, text: str, row: int | None = None, variable: str = "") -> Verdict:
    return Verdict(name, text, GOOD[name], warning=True, row=row, variable=variable)


def _no_sign(model: Model, name: str, fault: str) -> Verdict:
    text = f"no sign of {fault}" if model.df + 2 >= symptoms.FEWEST_ROWS else "too few rows to tell"
    return Verdict(name, text, GOOD[name])

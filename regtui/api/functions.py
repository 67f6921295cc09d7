"""The functions that a program starts with."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from regtui.api.fit import Fit, GroupFits, Results
from regtui.api.inputs import Data, open_data, workspace_for
from regtui.api.keywords import READER_KEYWORDS, unknown_setting, with_settings, with_table_settings
from regtui.api.output import Output
from regtui.errors import UserError
from regtui.session.state import State
from regtui.session.stored import read_saved
from regtui.session.workspace import Workspace
from regtui.views.registry import VIEWS, Options


def load(data: str | os.PathLike[str], **reading: Any) -> pd.DataFrame:
    """A file, a folder or a bundled dataset, read as the app reads it.

    The keywords are sep, decimal, encoding, sheet, na, skip, max_rows, table, query and stack.
    """
    return open_data(data, **reading).to_frame()


def lm(
    formula: str,
    data: Data,
    *,
    where: str | Sequence[str] | None = None,
    weights: str | None = None,
    se: str | None = None,
    level: float = 0.95,
    drop_rows: Iterable[int] | None = None,
    let: Mapping[str, str] | None = None,
    counts: str | None = None,
    time: str | None = None,
    unit: str | None = None,
    memory: str | int | None = None,
    scheduler: Any = None,
    **reading: Any,
) -> Fit:
    """Fit a linear model to a table in memory, a file, a folder or a bundled dataset.

    `drop_rows` counts from 1. `reading` takes the keywords of `load`.
    """
    if not isinstance(formula, str):
        raise UserError("The formula comes first, as text.", 'Write lm("y ~ x", data).')
    model = {
        "where": where, "weights": weights, "se": se, "level": level, "drop_rows": drop_rows,
        "let": let, "counts": counts, "time": time, "unit": unit,
    }  # fmt: skip
    for name in reading.keys() - READER_KEYWORDS:
        raise unknown_setting(name, [*model, *READER_KEYWORDS, "memory", "scheduler"])
    workspace, origin = workspace_for(data, memory, scheduler, **reading)
    if isinstance(data, pd.DataFrame) and data.empty:
        raise UserError("The data has no rows.")
    return Fit(workspace.analyse(with_settings(State(origin, formula), **model)))


def open(
    path: str | os.PathLike[str], *, memory: str | int | None = None, scheduler: Any = None
) -> list[Fit | GroupFits]:
    """The fits of a saved analysis: its pins in order, then the model in hand if that is not pinned."""
    snapshot = read_saved(path).snapshot
    workspace = Workspace(memory=memory, scheduler=scheduler)
    fits: list[Fit | GroupFits] = []
    for state in snapshot.every_model:
        kind = GroupFits if state.each else Fit
        fits.append(kind(workspace.analyse(state), fits[0] if fits else None, snapshot.table))
    return fits


def compare(*fits: Fit | GroupFits, labels: Sequence[str] = (), **settings: Any) -> Output:
    """Fits side by side, with F tests where they are nested.

    The keywords are title, keep, drop, rename, digits, stars, stats, below and common_rows. Fits from a saved
    analysis start from its settings.
    """
    if not fits or not all(isinstance(fit, Results) for fit in fits):
        raise UserError("compare() takes one fit or more.", "Write compare(first, second).")
    first, *others = analyses = [fit._analysis for fit in fits]
    table = with_table_settings(fits[0]._table_settings, **settings)
    options = Options(others=tuple(others), labels=tuple(labels), table=table)
    blocks = VIEWS["compare"](first, options)
    return Output(blocks, [analysis.state.origin.location for analysis in analyses])

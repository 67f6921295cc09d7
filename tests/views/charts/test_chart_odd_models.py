"""Whatever the model, a chart is drawn or refused in words."""

import random
import warnings
from xml.etree import ElementTree

import numpy as np
import pytest
from chart_kit import made_up

import regtui
from regtui.errors import UserError
from regtui.views.registry import CHARTS

DATA = made_up(40).assign(
    when=np.datetime64("2020-01-01") + np.arange(40) * np.timedelta64(7, "D"),
    flag=np.arange(40) % 2 == 0,
    many=[f"level {row // 2}" for row in range(40)],
    gaps=np.where(np.arange(40) % 3, np.arange(40), np.nan),
    empty=np.nan,
    same=7.0,
    twice=lambda data: 2 * data.x,
    lone=np.arange(40) == 5,
)
FORMULAS = [
    "y ~ 1", "y ~ 0 + x", "y ~ 0 + g", "twice ~ x", "same ~ x", "y ~ same", "y ~ twice + x",
    "y ~ x + lone",
    "flag ~ when", "y ~ many + x", "y ~ flag * g", "log(w) ~ log1p(w * x)", "y ~ poly(x, 3) * g",
    "y ~ gaps + ns(z, 2)", "y ~ x:z", "y ~ factor(w) * x", "y ~ i(w, flag, ref = 2)",
    "y ~ cut(x, 3)", "y ~ C(g, contr.sum) + x",
    "y ~ x | g", "y ~ 1 | g + w", "y ~ offset(z)", "y ~ I(x > 10) + sqrt(z)", "y ~ g / many",
]  # fmt: skip
SETTINGS = [
    {}, {}, {"weights": "w"}, {"counts": "w"}, {"drop_rows": [1, 6]}, {"se": "HC1"}, {"se": "cluster:many"},
    {"where": "x > 12.5"}, {"time": "when"}, {"time": "when", "unit": "g"},
]  # fmt: skip


def try_charts(formula, chance):
    settings = chance.choice(SETTINGS)
    try:
        fit = regtui.lm(formula, DATA, **settings)
    except UserError:
        return
    for kind in CHARTS:
        options = {name: chance.random() < 0.2 for name in ("raw", "means", "segments")}
        options |= {name: chance.choice(DATA.columns) for name in ("x", "by") if chance.random() < 0.3}
        try:
            with warnings.catch_warnings(action="error"):
                chart = fit.plot(kind, width=chance.randrange(30, 90), **options)
                assert chart.to("csv").startswith("panel,layer,group,x,y")
                assert ElementTree.fromstring(chart.to("svg")) is not None
        except UserError as error:
            assert "bug" not in str(error), (formula, settings, kind, options)
        except Exception as fault:
            fault.add_note(str((formula, settings, kind, options)))
            raise


@pytest.mark.parametrize("formula", FORMULAS)
def test_every_chart_is_drawn_or_refused(formula):
    try_charts(formula, random.Random(formula))

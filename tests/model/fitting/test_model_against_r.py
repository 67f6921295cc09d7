"""Fits on the bundled datasets against R 4.5 with broom, car, sandwich and emmeans: see answers_of_r.R."""

import json
from pathlib import Path

import numpy as np
import pytest

import regtui

CASES = json.loads(Path(__file__).with_name("answers_of_r.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda c: f"{c['method']} {c['formula']} {c['settings']['se']}")
def test_agrees_with_r(case):
    fit = regtui.lm(case["formula"], case["data"], **case["settings"])
    arguments = case["arguments"] or {}
    if case["method"] == "contrast":
        table = fit.contrast(arguments["hypotheses"]).tail(1)
    else:
        table = getattr(fit, case["method"])(**arguments)
    table = table.head(6) if case["method"] == "augment" else table
    for name, expected in case["expect"].items():
        if isinstance(expected[0], str):
            assert list(table[name]) == expected
        else:
            np.testing.assert_allclose(table[name], np.array(expected, float), rtol=1e-7, err_msg=name)

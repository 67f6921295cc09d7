"""Means, slopes, type 3, the delta method, selection and folds. make_references.R worked out the values."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regtui

CASES = json.loads((Path(__file__).parent / "references.json").read_text())
DATASETS = Path(__file__).parents[3] / "datasets"


def answer(fit, method, given):
    if method == "contrast":
        return fit.contrast(*given)
    if method == "folds":
        return fit.validate(**given).query("method == 'folds'")
    if method == "each":
        return fit.each(**given).test()
    if method == "step":
        return pd.DataFrame(dict(fit.step(**given).show("step", records=True).blocks[0].columns))
    found = getattr(fit, method)(**given)
    return found[:-1] if given.get("type") == 3 else found


def in_parts(name, folder):
    header, *rows = (DATASETS / f"{name}.csv").read_text().splitlines(keepends=True)
    edges = [0, 1, len(rows) // 3, len(rows)]
    for part in range(3):
        (folder / f"{part}.csv").write_text("".join([header, *rows[edges[part] : edges[part + 1]]]))
    return folder


@pytest.mark.parametrize("streamed", [False, True], ids=["kept", "streamed"])
@pytest.mark.parametrize("name", CASES)
def test_the_figures_are_those_of_r(name, streamed, tmp_path):
    case = CASES[name]
    data = in_parts(case["data"], tmp_path) if streamed else case["data"]
    fit = regtui.lm(case["formula"], data, **case.get("fit", {}), **({"memory": 0} if streamed else {}))
    found = answer(fit, case["method"], case.get("with", {}))
    for column, expected in case["expect"].items():
        floor = 1e-8 if column == "p.value" else 0  # R's ptukey is good to no more
        np.testing.assert_allclose(found[column], np.array(expected, float), 2e-6, floor, err_msg=column)

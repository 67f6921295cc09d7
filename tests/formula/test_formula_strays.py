"""A formula that names a stray cell, as the reader's own hints advise, works on rows that have none."""

import numpy as np
import pandas as pd
import pytest

import regtui

ROWS = pd.DataFrame({"x": 1.5 * np.arange(1, 41), "site": list("ab") * 20, "y": np.arange(40) ** 2 % 17})
ROWS.loc[[2, 4], "x"] = 0.25  # both at site a
FORMULA = 'y ~ ifelse(x == "<0.5", 0.25, as.numeric(x))'


@pytest.fixture(params=[None, 0], ids=["in memory", "streamed"])
def fit(tmp_path, request):
    ROWS.astype({"x": str}).replace("0.25", "<0.5").to_csv(path := tmp_path / "limits.csv", index=False)
    return regtui.lm(FORMULA, path, memory=request.param)


def line_through(rows):
    return np.polyfit(rows["x"], rows["y"], 1)[::-1]


def test_new_rows_may_be_plain_numbers(fit):
    found = fit.predict(pd.DataFrame({"x": [3.0]}))[".fitted"][0]
    assert found == pytest.approx(line_through(ROWS) @ [1, 3])
    assert "y against x" in str(fit.plot())


def test_a_filter_may_leave_no_stray(fit):
    found = fit.update(where='site == "b"').tidy()["estimate"]
    assert list(found) == pytest.approx(line_through(ROWS[ROWS["site"] == "b"]))


def test_an_excluded_row_is_drawn_under_a_filter_on_strays(fit):
    assert "⊗" in str(fit.update("y ~ x", where='x != "<0.5"', drop_rows=[1]).plot("residuals"))


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ('x != "<0.5"', 3),
        ('5 != "five" & y > 0', 4),
        ('x %in% c("<0.5", "2")', 1),
        ('day != "soon"', 3),
        ('!(day == "soon")', 3),
    ],
)
def test_no_number_or_date_equals_a_word(where, rows):
    days = pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-03", None])
    fit = regtui.lm("y ~ 1", {"y": [1, 2, 4, 8], "x": [1, 2, 3, np.nan], "day": days}, where=where)
    assert fit.glance()["nobs"][0] == rows
    assert any("No row has the value" in note for note in fit.notes())


@pytest.mark.parametrize(
    "where", ['x != "1,500"', 'x != "5 kg"', 'x != "NA"', 'x != "1:30"', 'day != "2024"']
)
def test_a_text_that_may_be_meant_as_a_value_is_refused(where):
    days = pd.to_datetime(["2024-01-01", "2025-01-02"])
    with pytest.raises(regtui.UserError, match=r"cannot be compared|is not a date"):
        regtui.lm("y ~ 1", {"y": [1, 2], "x": [5, 1500], "day": days}, where=where)

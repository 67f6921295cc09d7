"""Fitting each unit's mean leaves its drift in time, and a note says what that does to the errors."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import regtui


def panel(units=60, periods=16, carried=0.85, seed=0):
    """x wanders, and each error carries this share of the one before."""
    steps, z, noise = np.random.default_rng(seed).normal(size=(3, units, periods))
    x, e = steps.cumsum(axis=1), lfilter([1], [1, -carried], noise)
    data = pd.DataFrame({"y": (x + e).ravel(), "x": x.ravel(), "z": z.ravel(), "e": e.ravel()})
    return data.assign(firm=np.repeat(range(units), periods), t=np.tile(range(periods), units))


def found(formula, data, **settings):
    notes = regtui.lm(formula, data, **settings)._analysis.notes
    return [note for note in notes if note.kind == "fitted-units"]


def ratio_by_hand(data, w):
    """The clustered standard error of x over its classical one, with a dummy for each firm."""
    root = np.sqrt(w)
    design = np.column_stack([data.z, data.x, pd.get_dummies(data.firm)]).astype(float) * root[:, None]
    pulls = np.linalg.pinv(design)
    e = data.y * root - design @ pulls @ (data.y * root)
    classical = e @ e / (len(e) - design.shape[1]) * (pulls[1] @ pulls[1])
    return np.sqrt(((pulls[1] * e).groupby(data.firm).sum() ** 2).sum() / classical)


@pytest.mark.parametrize("formula", ["y ~ z + x | firm", "y ~ factor(firm) + z + x"])
@pytest.mark.parametrize("settings", [{}, {"memory": 0}, {"weights": "w"}, {"counts": "w"}], ids=str)
def test_the_note_gives_the_factor_by_which_clustering_raises_the_error(formula, settings, tmp_path):
    data = panel().sample(frac=1, random_state=0, ignore_index=True).assign(w=lambda data: 1 + data.t % 2)
    data.to_csv(path := tmp_path / "panel.csv", index=False)
    if "counts" in settings:
        data = data.loc[data.index.repeat(data.w)].reset_index(drop=True)
    expected = ratio_by_hand(data, data.w.to_numpy() if "weights" in settings else np.ones(len(data)))
    (note,) = found(formula, path, **settings)
    assert float(re.search(r"error of x is (\S+) times", note.text)[1]) == pytest.approx(expected, abs=0.06)
    (remedy,) = note.remedies
    assert not found(formula, path, se=remedy.value, **settings)


@pytest.mark.parametrize("se", ["classical", "HC1"])
def test_two_way_effects_are_told_to_cluster_by_the_unit_and_not_to_use_robust_errors(se):
    notes = regtui.lm("lifeExp ~ log(gdpPercap) | year + country", "gapminder", se=se).notes()
    assert "clustered by country" in notes[0]
    assert not any("HC3" in note for note in notes)


def test_a_factor_counts_as_a_unit_by_its_name_or_by_the_option():
    data = panel().rename(columns={"firm": "k"})
    assert not found("y ~ x + factor(k)", data)
    assert found("y ~ x + factor(k)", data, time="t", unit="k")


@pytest.mark.parametrize("periods", [2, 15])
@pytest.mark.parametrize("response", ["y", "I(x + e * (1 + x^2))"])
def test_unrelated_rows_get_no_note_even_if_their_variance_is_unequal(periods, response):
    panels = (panel(30, periods, 0, seed) for seed in range(60))
    assert sum(len(found(f"{response} ~ x + z | firm + t", data)) for data in panels) <= 1


def test_there_is_no_note_without_a_slope_that_it_would_change():
    assert not found("y ~ z | firm", panel())
    assert not found("y ~ 1 | firm", panel())
    assert not found("y ~ I(firm > 9) | firm", panel())


def test_the_periods_of_an_event_are_judged_though_they_are_many():
    trends = "I(sin(firm) * t + z / 9)"  # each firm has its own
    assert found(f"{trends} ~ i(t, firm < 100, ref = 15) | firm + t", panel(200))

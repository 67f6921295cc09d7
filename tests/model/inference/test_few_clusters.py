"""A treatment that goes by cluster is only as well measured as the clusters are many, on both sides."""

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.model.diagnostics.related.few_clusters import narrowest_coefficient


def trial(clusters, treated, size=10, shared=0.0, seed=0):
    """`shared` is the spread of what the rows of one mouse have in common."""
    chance, mouse = np.random.default_rng(seed), np.repeat(range(clusters), size)
    x, e = chance.normal(size=(2, len(mouse)))
    y = x + e + shared * chance.normal(size=clusters)[mouse]
    return pd.DataFrame({"y": y, "x": x, "diet": (mouse < treated) * 1, "mouse": mouse, "w": 1 + mouse % 2})


def notes(formula, data, **settings):
    return {note.kind: note for note in regtui.lm(formula, data, **settings)._analysis.notes}


@pytest.mark.parametrize("settings", [{}, {"memory": 0}, {"weights": "w"}, {"counts": "w"}], ids=str)
@pytest.mark.parametrize("treated", [2, 3, 47])
def test_the_clusters_in_effect_are_those_of_a_difference_of_two_means(treated, settings, tmp_path):
    """Each mean weighs a cluster by its share of the group's weight W, which gives it the variance w / W²."""
    trial(50, treated).to_csv(path := tmp_path / "trial.csv", index=False)
    w = 1.0 + np.arange(50) % 2 * ("w" in settings.values())
    parts = np.concatenate([group / group.sum() ** 2 for group in (w[:treated], w[treated:])])
    model = regtui.lm("y ~ diet", path, se="cluster:mouse", **settings)._analysis.model
    assert narrowest_coefficient(model).in_effect == pytest.approx(parts.sum() ** 2 / (parts @ parts))


def test_the_note_names_the_coefficient_and_not_its_neighbour():
    note = notes("y ~ x + diet", trial(50, 2), se="cluster:mouse")["narrow"]
    assert note.text.startswith("diet rests on about 2 of the 50 clusters of mouse")


@pytest.mark.parametrize(("clusters", "treated"), [(50, 25), (50, 8), (4, 2)])
def test_an_even_design_gets_no_such_note(clusters, treated):
    assert "narrow" not in notes("y ~ x + diet", trial(clusters, treated), se="cluster:mouse")


@pytest.mark.parametrize("mice", [6, 30])
def test_many_measurements_of_each_treated_animal_are_told_to_cluster_and_not_to_absorb(mice):
    note = notes("y ~ x + diet", trial(mice, mice // 2, size=30, shared=1))["repeated-units"]
    assert [remedy.value for remedy in note.remedies] == ["cluster:mouse"]
    assert "absorb" not in note.advice


def test_a_few_groups_that_no_predictor_goes_by_are_only_a_factor_left_out():
    data = trial(6, 3, size=30, shared=1)
    assert "repeated-units" not in notes("y ~ x", data)
    assert "repeated-units" not in notes("y ~ diet", data.rename(columns={"mouse": "colour"}))


@pytest.mark.parametrize("se", ["classical", "cluster:mouse"])
def test_clusters_that_each_have_one_x_are_seldom_taken_for_a_wave(se):
    trials = (trial(60, 30, size=15, shared=0.7, seed=seed) for seed in range(20))
    assert (
        sum(
            "curvature" in notes("y ~ sin(mouse)", data.assign(mouse_id=data.mouse), se=se) for data in trials
        )
        <= 4
    )

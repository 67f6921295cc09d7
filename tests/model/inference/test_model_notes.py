"""Notes speak up about a real fault, and keep quiet about a sound model."""

import numpy as np
import pandas as pd
import pytest

import regtui


def sound(rows, chance):
    x, z, noise = chance.normal(size=(3, rows))
    skewed = chance.lognormal(size=rows)
    return pd.DataFrame({"x": x, "z": z, "skewed": skewed, "g": np.arange(rows) % 2 == 0, "e": noise})


@pytest.mark.parametrize(
    ("number", "expected"),
    [(1, []), (2, ["curve along x2"]), (3, ["An outlier: row 3"]), (4, ["Leverage 1 at row 8"])],
)
def test_anscombes_quartet(number, expected):
    notes = regtui.lm(f"y{number} ~ x{number}", "anscombe").notes()
    assert len(notes) == len(expected)
    assert all(words in note for words, note in zip(expected, notes, strict=True))


@pytest.mark.parametrize(
    ("rows", "formula"),
    [(11, "I(x + e) ~ x"), (11, "I(skewed + e) ~ skewed"), (60, "I(x + e) ~ x * g + z")],
)
def test_at_most_one_sound_model_in_twenty_gets_a_note(rows, formula):
    chance = np.random.default_rng(rows)
    assert sum(bool(regtui.lm(formula, sound(rows, chance)).notes()) for _ in range(300)) <= 15


def test_a_bend_that_is_certain_but_too_slight_to_matter_is_passed_over():
    assert regtui.lm("I(x + x^2/20 + e) ~ x", sound(100_000, np.random.default_rng(1))).notes() == []


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("I(x + z^2 + e) ~ x + z", "The residuals curve along z."),
        ("I(x + e * (1 + 3 * g)) ~ x + g", "The residual variance changes with g."),
        ("e ~ x + close", "x (VIF"),
        ("e ~ x + z + I(x - z)", "I(x - z) is aliased (NA): it repeats x, z."),
        ("e ~ I(0 * x + 3)", "it is constant here"),
        ("I(2 * x) ~ x", "The fit is perfect"),
        ("e ~ x - 1", "R² is uncentred"),
        ("e ~ code", "code is only ever 1, 2, 3"),
        ("e ~ gaps", "2 rows dropped: gaps missing in 2."),
        ("e ~ typo", "The fit leans hard on row 1"),
    ],
)
def test_a_fault_is_named(formula, words):
    data = sound(300, np.random.default_rng(0))
    data = data.assign(close=data.x + data.z / 20, code=data.index % 3 + 1, gaps=data.x.mask(data.index < 2))
    assert words in " ".join(regtui.lm(formula, data.assign(typo=data.x.mask(data.index == 0, 9999))).notes())


@pytest.mark.parametrize(("lone", "advice"), [("", "HC3"), (" + I(z == max(z))", "HC1")])
def test_the_errors_advised_for_unequal_variance_can_be_had(lone, advice):
    fit = regtui.lm(f"I(e * (1 + 3 * g)) ~ g{lone}", sound(300, np.random.default_rng(0)))
    for text in (fit.summary(), fit.show("tests")):
        assert f"{advice} errors allow for that" in " ".join(text.split())
    assert fit.update(se=advice).tidy()["std.error"].notna().all()

"""One model fitted to each group apart."""

import numpy as np
import pandas as pd
import pytest

import regtui


def flat(output):
    return " ".join(output.split())


def test_each_group_has_the_tables_of_its_own_fit_in_level_order():
    fit = regtui.lm("body_mass ~ bill_len + sex", "penguins", se="HC3")
    tidy, glance = fit.each("species").tidy(), fit.each("species").glance()
    assert list(glance.species) == ["Adelie", "Chinstrap", "Gentoo"]
    alone = fit.update(where="species == 'Gentoo'")
    pd.testing.assert_frame_equal(tidy.iloc[6:, 1:].reset_index(drop=True), alone.tidy())
    pd.testing.assert_frame_equal(
        glance.iloc[2:, 1:].reset_index(drop=True), alone.glance(), check_dtype=False
    )


def test_with_hc0_errors_the_test_is_that_of_the_interaction():
    found = regtui.lm("body_mass ~ bill_len", "penguins", se="HC0").each("species").test().set_index("term")
    pooled = regtui.lm("body_mass ~ bill_len * species", "penguins", se="HC0").anova(type=2)
    assert found.statistic["bill_len"] == pytest.approx(2 * pooled.statistic[2])


def test_a_group_that_cannot_be_fitted_is_reported_and_the_rest_go_on():
    groups = regtui.lm("body_mass ~ species", "penguins").each("island")
    assert list(groups.glance().island) == ["Biscoe", "Dream"]
    assert "island Torgersen: Not fitted. species has only one level" in flat(groups.summary())


def test_a_group_with_no_standard_errors_does_not_stop_the_test_of_the_others():
    fit = regtui.lm("lifeExp ~ log(gdpPercap)", "gapminder", where="year == 2007")
    rest = fit.update(where="year == 2007 & continent != 'Oceania'")  # which has two rows
    pd.testing.assert_frame_equal(fit.each("continent").test(), rest.each("continent").test())
    assert "for want of standard errors: Oceania" in flat(fit.each("continent").summary())


def test_a_coefficient_that_means_something_else_in_some_group_is_not_compared():
    data = pd.DataFrame(
        {"g": np.repeat(["a", "b"], 12), "f": list("uvw" * 4 + "vw" * 6), "x": np.arange(24.0)}
    )
    data = data.assign(y=np.sin(data.x), z=np.cos(data.x * 3))
    assert list(regtui.lm("y ~ f + x", data).each("g").test().term) == ["x"]
    assert list(regtui.lm("y ~ scale(x) + z", data).each("g").test().term) == ["z"]
    with pytest.raises(regtui.UserError, match="No coefficient means the same"):
        regtui.lm("y ~ poly(x, 2)", data).each("g").test()


def test_groups_that_share_clusters_are_not_tested_as_independent():
    fit = regtui.lm("lifeExp ~ log(gdpPercap)", "gapminder", where="continent != 'Oceania'")
    assert fit.update(se="cluster:country").each("continent").test()["p.value"].notna().all()
    with pytest.raises(regtui.UserError, match="span the groups"):
        fit.update(se="cluster:year").each("continent").test()


def test_a_coefficient_that_stands_in_for_an_aliased_one_is_not_compared():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 4)), columns=list("yabc"))
    data = data.assign(g=data.index < 10, b=data.b.mask(data.index < 10, data.a))
    assert list(regtui.lm("y ~ a + b + c", data).each("g").test().term) == [
        "(Intercept)",
        "c",
        "all coefficients",
    ]


def test_tidy_keeps_the_terms_asked_for():
    groups = regtui.lm("body_mass ~ bill_len + sex", "penguins").each("species")
    (table,) = groups.show("tidy", keep=["sex", "bill_len"]).blocks
    assert list(table.columns["term"]) == ["sexmale", "bill_len"] * 3

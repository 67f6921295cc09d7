"""A survey's export, whose columns are whole questions that start and end alike."""

import numpy as np
import pandas as pd
import pytest
from app_kit import flowed, line_with

SATISFIED = "Overall, how satisfied are you with the service that you received today? (0-10)"
RECOMMEND = "How likely are you to recommend us to a friend or colleague? (0-10)"
RETURN = "How likely are you to return within the next twelve months? (0-10)"
SCHOOL = "What is the highest level of education that you have completed?"
LEVELS = [
    "Bachelor's degree (e.g. BA, BS)",
    "Some college, and an associate degree",
    "Some college, no degree",
]


@pytest.fixture
def bench(app):
    draw = np.random.default_rng(1)
    answers = {name: draw.integers(0, 11, 60) for name in (SATISFIED, RECOMMEND, RETURN)}
    pd.DataFrame(answers | {SCHOOL: LEVELS * 20}).to_csv("survey.csv", index=False)
    return app("survey.csv", f"`{SATISFIED}` ~ `{RECOMMEND}` + `{RETURN}` + `{SCHOOL}`")


@pytest.mark.parametrize("keys", ["", "3", "8", "6\t\t", "5\rcoef\r", "5\rpairs\r"])
def test_questions_can_be_told_apart(bench, keys):
    text = bench.press(keys)
    assert "…recomm" in text and "…return" in text


def test_a_heading_with_no_room_is_left_out_whole(bench):
    assert line_with(bench.press("8"), "predictor").split("│")[0].split() == ["predictor", "value"]


def test_the_comparison_does_not_leave_only_the_reference_level_of_a_name(bench):
    assert "associate degree" in flowed(bench.press("7"))


def test_a_selected_row_has_whole_figures_whatever_the_names_hold(bench):
    assert line_with(bench.press("n"), "Overall, how sa").split()[-1].isdecimal()


def test_the_editor_opens_at_its_cursor_and_offers_no_name_straight_after_one(bench):
    typed, under = bench.press("f").split("\n")[1:3]
    assert typed.endswith("you have completed?`") and not under


def test_the_details_of_a_menu_stand_in_one_column(bench):
    lines = bench.press("/What\rr").split("\n")
    assert len({line.index("20 rows") for line in lines if "20 rows" in line}) == 1

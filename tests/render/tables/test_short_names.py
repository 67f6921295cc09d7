"""Long names stay apart when they are shortened."""

import random

import pytest
from rich.cells import cell_len

from regtui.render.lines import shorten
from regtui.render.short_names import near, short_name, short_names

QUESTIONS = [
    "How likely are you to recommend us to a friend? (0-10)",
    "How likely are you to return within a year? (0-10)",
    "Annual household income (USD)",
]


def test_names_that_start_and_end_alike_show_the_word_in_which_they_differ():
    assert short_names(QUESTIONS, 18) == ["How l…recommend u…", "How l…return with…", "Annual h…ome (USD)"]


def test_a_term_keeps_its_name_beside_its_interactions():
    names = [*QUESTIONS[:2], f"{QUESTIONS[1]} × sex (male)", f"{QUESTIONS[1]} × sex (other)"]
    assert short_names(names, 18)[1:] == ["How l…return with…", "How l…return…male)", "How l…retur…other)"]


def test_names_that_differ_in_two_places_show_both():
    names = [
        f"Latin America ({kind} income): school_{sex}_percent" for kind in ("low", "high") for sex in "fm"
    ]
    assert [name.split("…")[1][:3] + name.split("…")[2][0] for name in short_names(names, 18)] == [
        "lowf",
        "lowm",
        "higf",
        "higm",
    ]


def test_a_plain_cut_is_kept_where_it_shows_how_they_differ():
    names = ["flipper_len:speciesChinstrap", "flipper_len:speciesGentoo", "sex"]
    assert short_names(names, 20) == [shorten(name, 20, middle=True) for name in names]
    assert short_names(names, 16, middle=False) == ["flippe…Chinstrap", "flipper_l…Gentoo", "sex"]


def test_a_name_that_is_not_among_the_others_is_cut_in_the_middle():
    assert short_name(QUESTIONS[0], QUESTIONS[1:], 13) == "How li…(0-10)"
    assert short_name(QUESTIONS[0], QUESTIONS, 18) == "How l…recommend u…"


def test_the_names_near_a_place_include_a_screen_of_them_on_each_side():
    for place in 0, 99, 100, 4321, 9999:
        assert set(range(max(0, place - 100), min(10_000, place + 100))) <= set(near(range(10_000), place))


@pytest.mark.parametrize("middle", [False, True])
def test_any_names_fit_any_width_and_those_of_one_question_differ(middle):
    draw = random.Random(1)
    for _ in range(300):
        start, end = ("".join(draw.choices("ab_ 字Z", k=draw.randrange(40))) for _ in "12")
        names = [f"{start}{word}{end}" for word in draw.sample(["red", "rose", "blue", "black", "tan"], 3)]
        width = draw.randrange(40)
        short = short_names(names, width, middle)
        assert max(map(cell_len, short)) <= width
        assert all(cut == name for cut, name in zip(short, names, strict=True) if cell_len(name) <= width)
        assert width < 12 or len(set(short)) == 3, (names, width)

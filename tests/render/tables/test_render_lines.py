import random
import unicodedata

import pytest
from render_samples import AWKWARD
from rich.cells import cell_len
from rich.style import Style

from regtui.render.lines import (
    STYLES,
    Span,
    Viewport,
    beside,
    crop,
    fit_line,
    line_width,
    printable,
    shorten,
    to_ascii,
    to_string,
    wrap,
)


def test_nothing_printable_can_steer_a_terminal():
    assert printable("a\x1b[31m\x9b\u202eb\r\nc\td") == "a�[31m��b c d"
    assert printable("e\u0301") == "é"


def test_ascii_keeps_every_cell_in_place():
    assert to_ascii("┌─R² σ X′ é − 日…") == "+-R2 s X' e - ??~"


def test_ascii_spells_words_before_layout():
    assert Viewport(ascii=True).spell("σ ≤ R², β̂ = (X′X)⁻¹") == "sigma <= R2, betahat = (X'X)^-1"


def test_shortening_keeps_the_start_or_both_ends():
    assert shorten("continentAmericas", 10) == "continent…"
    assert shorten("continentAmericas", 10, middle=True) == "cont…ricas"
    assert shorten("日本語", 4) == "日…"


def test_half_a_wide_character_becomes_a_space():
    assert crop([Span("日本", "bold"), Span("abc")], 1, 4) == [Span(" 本", "bold"), Span("a")]


def test_long_names_wrap_at_the_colon():
    assert wrap("log(gdpPercap):continentAmericas", 20, 2) == ["log(gdpPercap):", "  continentAmericas"]


def test_columns_of_unequal_length_stand_side_by_side():
    assert to_string(beside([[[Span("a")], [Span("long")]], [[Span("b")]]], [3, 2], 1)) == "a   b\nlon"


def test_colour_is_written_as_the_terminals_own_codes():
    assert (
        to_string([[Span("a", "bold red"), Span(" b  ", "dim"), Span(" ")]], True)
        == "\x1b[1;31ma\x1b[0m\x1b[2m b\x1b[0m"
    )


@pytest.mark.parametrize("style", sorted(filter(None, set(STYLES.values()))))
def test_styles_suit_any_background(style):
    assert Style.parse(style).bgcolor is None
    assert not {"black", "white", "yellow"} & set(style.split())


def test_any_text_fits_any_width():
    chance = random.Random(1)
    for _ in range(1500):
        text, width = " ".join(chance.sample(AWKWARD, 3)), chance.randrange(2, 50)
        clean = printable(text)
        assert not any(unicodedata.category(char) in ("Cc", "Cs") for char in clean)
        assert to_ascii(clean).isascii() and len(to_ascii(clean)) == cell_len(clean)
        assert cell_len(shorten(text, width, chance.random() < 0.5)) <= width
        assert line_width(fit_line([Span(clean)], width)) == width
        rows = wrap(text, width, chance.randrange(4))
        assert max(map(cell_len, rows)) <= width
        assert "".join(rows).replace(" ", "") == clean.replace(" ", "")


def test_a_line_of_figures_breaks_between_them_and_not_after_a_name():
    assert wrap("Spread:  Min -1.5  Max 2.25", 24) == ["Spread:  Min -1.5", "Max 2.25"]

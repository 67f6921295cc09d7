"""The pieces of the screen that are plain functions of their text."""

import random
from math import nan

import pytest

from regtui.errors import Remedy, UserError
from regtui.lessons.markup import paragraphs
from regtui.model.diagnostics.note import Note
from regtui.render.lines import STYLES, Span, Viewport, to_string
from regtui.tui.classroom.words import written_out
from regtui.tui.replies import Item
from regtui.tui.screens.menu import matching
from regtui.tui.widgets.lines_view import changed_cells
from regtui.tui.widgets.name_strip import CHOSEN, name_line
from regtui.tui.widgets.notes import _with_notes, complaint, said, way_out
from regtui.tui.widgets.pane import clamp
from regtui.tui.widgets.variables import _signed


def rows(lines):
    return [to_string([line]).rstrip() for line in lines]


@pytest.mark.parametrize(
    ("gain", "shown"),
    [
        (nan, ""),
        (2e9, ""),
        (-1.26, "-1.3"),
        (9.96, "+10"),
        (-4321, "-4321"),
        (43_210, "+43k"),
        (-4.3e6, "-4M"),
    ],
)
def test_a_change_of_aic_takes_five_characters_at_most(gain, shown):
    assert _signed(gain) == shown


def test_the_cells_that_are_sent_again_cover_every_change_and_no_span_beyond():
    draw = random.Random(1)
    for _ in range(300):
        old, new = (
            [Span(draw.choice(["a", "bb", "cc"]), draw.choice(["", "bold"])) for _ in range(3)] for _ in "12"
        )
        cells = [[(letter, span.style) for span in line for letter in span.text] for line in (old, new)]
        start, stop = changed_cells(old, new)
        assert start < stop and cells[0][:start] == cells[1][:start] and cells[0][stop:] == cells[1][stop:]
    assert changed_cells([Span("ab"), Span("c"), Span("de")], [Span("ab"), Span("x"), Span("de")]) == (2, 3)


@pytest.mark.parametrize("chosen", range(6))
def test_a_strip_of_names_shows_the_chosen_one_and_the_next_and_marks_those_out_of_view(chosen):
    names = ["first", "second", "third", "fourth", "fifth", "sixth"]
    line = name_line(names, chosen, 28)
    text = to_string([line])
    assert [span.text for span in line if span.style == CHOSEN] == [names[chosen]] and len(text) <= 28
    assert all(name in text for name in names[chosen : chosen + 2])
    assert ("‹" in text, "›" in text) == ("first" not in text, "sixth" not in text)
    assert names[chosen] in to_string([name_line(names, chosen, 5)])


def test_a_message_keeps_to_its_lines_and_says_that_it_was_cut():
    viewport = Viewport(12)
    assert rows(said("one two three four five six", "note", viewport, 3)) == [
        " one two",
        " three four",
        " five six",
    ]
    cut = rows(said("one two three four five six", "note", viewport, 2))
    assert len(cut) == 2 and cut[1].startswith(" three") and cut[1].endswith("…") and len(cut[1]) <= 12
    assert said("Look", "warning", viewport, 1, "! ") == [[Span(" ! ", STYLES["warning"]), Span("Look", "")]]
    assert said("Look", "warning", viewport, 1)[0][1] == Span("Look", STYLES["warning"])


def test_an_errors_hint_has_a_line_of_its_own_if_there_is_room():
    error = UserError("No good.", "Try this.")
    assert rows(complaint(error, "error", Viewport(40), 2)) == [" No good.", " Try this."]
    assert rows(complaint(error, "error", Viewport(40), 1)) == [" No good. Try this."]
    assert rows(complaint(UserError("No good."), "error", Viewport(40), 2)) == [" No good."]


def test_each_kind_of_note_names_its_own_key():
    assert way_out(Note("outlier", "", remedies=(Remedy("", "", ""),))).startswith("Press !")
    keys = {kind: way_out(Note(kind, ""))[:1] for kind in ("outlier", "curvature", "reading", "dropped")}
    assert keys == {"outlier": "n", "curvature": "t", "reading": "6", "dropped": ""}


def test_notes_give_up_their_key_before_their_words_and_count_only_hidden_warnings():
    curve, remark = Note("curvature", "It curves.", warning=True), Note("data", "A remark.")

    def shown(notes, width, most):
        return rows(_with_notes([], notes, Viewport(width), most))

    assert shown([curve, remark], 50, 2) == [" ! It curves. t transforms a variable.", " • A remark."]
    assert shown([curve, remark], 30, 1) == [" ! It curves."]
    assert shown([curve, remark, curve], 50, 2)[1] == " • A remark. +1 on tab 2"
    assert shown([curve, curve], 50, 3) == [" ! It curves. t transforms a variable."] * 2


def test_a_menu_keeps_its_order_until_something_is_typed_and_then_puts_the_best_match_first():
    items = [Item("all gears", "", str), Item("gearbox", "", str), Item("lesson", "", str, also="gear")]
    assert [item.label for item in matching(items, "gear")] == ["lesson", "gearbox", "all gears"]
    assert matching([*items, Item("", "", str)], "") == [*items, Item("", "", str)]


def test_a_cursor_stays_on_the_last_row():
    assert [clamp(place, 3) for place in (-1, 2, 3)] == [0, 2, 2]


def test_a_lessons_markdown_keeps_its_paragraphs_lists_code_and_emphasis():
    text = "# Title\n\nso so *so* **so**\n\n- one two three\n- four\n\n```\ny  ~  x\n```"
    lines = written_out(paragraphs(text, str), Viewport(10))
    shown = [row.replace("•", "-") for row in rows(lines)]
    assert shown[:8] == ["Title", "", "so so so", "so", "- one two", "  three", "- four", ""]
    assert shown[8].strip() == "y  ~  x"
    styles = [(span.text, span.style) for line in lines for span in line if span.style]
    assert styles[:3] == [("Title", "bold"), ("so", "italic"), ("so", "bold")]

import csv
import io
import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt
from render_pictures import gallery, residuals
from render_samples import AWKWARD, augmented, awkward_blocks, journal, tidy

from regtui.data.columns import Categories, Numbers
from regtui.errors import UserError
from regtui.render import rows as row_writer
from regtui.render.export import export, formats_for, page
from regtui.render.lines import Viewport, printable
from regtui.views.blocks import Prose, Table
from regtui.views.pictures import Chart, Mark


def written(format, *blocks):
    return "".join(export(blocks, format, Viewport()))


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), set()
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.add(data.strip())


@pytest.mark.parametrize("threshold", [0, 10**9])
def test_every_digit_survives_csv_and_json(threshold, monkeypatch):
    monkeypatch.setattr(row_writer, "ARROW_FROM", threshold)
    monkeypatch.setattr(row_writer, "FEWEST_ROWS", 0)
    values = [0.1 + 0.2, -1 / 3, 5e-324, 1.7976931348623157e308, 21.0, 1e22]
    table = Table({"x": np.array([*values, np.nan, -np.inf])}, footer=["left out"])
    *numbers, missing, infinite = written("csv", table).split()[1:]
    assert [*map(float, numbers), missing, infinite] == [*values, "NA", "-Inf"]
    assert [float(record["x"]) for record in json.loads(written("json", table))[:6]] == values
    assert json.loads(written("json", table))[6:] == [{"x": None}] * 2


def test_json_has_each_kind_of_cell():
    columns = {
        "%s": Categories(np.array([0, -1]), ['a"\x1b']),
        "on": Numbers(np.array([1, np.nan]), "logical"),
        "day": Numbers(np.array([31, np.nan]), "date"),
    }
    assert json.loads(written("json", Table(columns))) == [
        {"%s": 'a"\x1b', "on": True, "day": "1970-02-01"},
        {"%s": None, "on": None, "day": None},
    ]
    assert json.loads(written("json", augmented(0))) == []


def test_batches_join_into_one_list():
    assert json.loads(written("json", Table({"n": np.arange(45_000)}))) == [{"n": n} for n in range(45_000)]


def test_csv_text_cannot_become_a_formula():
    table = Table({"=name": ["=1+1", "+a", "-a", "@a", "\ta", "\ra", 'a,"b"\nc'], "x": -np.ones(7)})
    rows = list(csv.reader(io.StringIO(written("csv", table), newline="")))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "'+a", "'-a", "'@a", "'\ta", "'\ra", 'a,"b"\nc']
    assert {row[1] for row in rows[1:]} == {"-1"}


def test_a_journal_exports_its_records():
    assert written("csv", Prose("first"), journal()).startswith("term,estimate,")


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_awkward_text_reads_back_as_text(format):
    texts = [*AWKWARD, "# a", "- b", "> c", "2. d", "---", "&amp;", "~~e~~", "<!-- f -->", "**"]
    for blocks in [Table({"name": texts})], [Prose(text) for text in texts]:
        output = written(format, *blocks)
        parsed = Parsed(MarkdownIt("gfm-like").render(output) if format == "markdown" else output)
        assert parsed.tags <= {"figure", "table", "thead", "tbody", "tr", "th", "td", "p"}
        assert {printable(text).strip() for text in texts} <= parsed.texts


@pytest.mark.parametrize("format", ["text", "markdown", "html", "latex"])
def test_a_table_for_reading_keeps_its_title_and_footer(format):
    output = written(format, tidy(title="Heading", footer=["Weighted by pop."]))
    assert output.index("Heading") < output.index("15.62") < output.index("Weighted by pop.")


def test_a_page_needs_nothing_from_outside():
    html = "".join(page("<script>", [*awkward_blocks(), *gallery().values()]))
    assert {"svg", "table", "h1"} <= Parsed(html).tags
    assert not {"script", "link", "img", "a"} & Parsed(html).tags


def test_svg_is_small_at_any_size_and_keeps_its_labels():
    assert len(written("svg", residuals(300_000))) < 150_000
    drawing = ElementTree.fromstring(written("svg", Chart("<&\x1b>", [Mark(1, 1, "a<b")])))
    assert {"<&�>", "a<b"} <= set(drawing.itertext())


def test_an_unsuitable_format_names_those_that_suit():
    assert formats_for([tidy()]) == ["text", "csv", "json", "markdown", "html", "latex", "docx"]
    with pytest.raises(UserError, match=r"no table .* DOCX.* text, csv, json, markdown, html, latex, svg\."):
        export([residuals()], "docx", Viewport())


def test_latex_too_wide_for_the_paper_goes_on_below():
    columns = {"term": ["a"]} | {f"a_wide_column_{number}": np.array([1.5]) for number in range(10)}
    text = written("latex", Table(columns, "Title", footer=["Footnote"]))
    assert text.count("\\begin{tabular}") == text.count("term &") == 2
    assert text.count("Title") == text.count("Footnote") == 1 and text.count("1.500") == 10


def test_html_closes_all_that_it_opens():
    html = "".join(page("Title", [Prose("a\nb", "code"), tidy(), journal()]))
    for tag in ("html", "body", "table", "thead", "tbody", "tfoot", "figure", "pre"):
        assert html.count(f"<{tag}>") + html.count(f"<{tag} ") == html.count(f"</{tag}>") > 0
    assert "a\nb</pre>" in html


def test_markdown_has_a_tables_head_and_a_chart_and_a_fence_that_its_text_cannot_close():
    assert "<th" in MarkdownIt("js-default").render(written("markdown", tidy()))
    assert "estimate" in written("markdown", tidy()).partition("--")[0]
    assert "┤" in written("markdown", residuals(50))
    (fence,) = MarkdownIt().parse(written("markdown", Prose("```\n# heading", "code")))
    assert fence.content == "```\n# heading\n"


@pytest.mark.parametrize("threshold", [0, 10**9])
def test_csv_has_dates_logicals_infinities_and_plain_lists(threshold, monkeypatch):
    monkeypatch.setattr(row_writer, "ARROW_FROM", threshold)
    monkeypatch.setattr(row_writer, "FEWEST_ROWS", 0)
    columns = {
        "x": Numbers(np.array([np.inf, 0.5])),
        "on": Numbers(np.array([1.0, 0]), "logical"),
        "day": Numbers(np.array([31, 1e-6 / 86_400]), "date"),
        "name": ["a", "b"],
    }
    assert written("csv", Table(columns)).split("\n")[1:3] == [
        "Inf,TRUE,1970-02-01,a",
        "0.5,FALSE,1970-01-01 00:00:00.000001,b",
    ]


def test_json_sends_a_terminal_nothing_that_it_would_obey():
    assert written("json", Table({"x": ["\x9b2J\u202e"]})).isascii()
    assert "".join(export([Table({"x": ["é"]})], "json", Viewport(ascii=True))).isascii()


def test_a_small_p_value_is_never_written_as_zero_and_infinity_is_not_missing():
    table = Table({"p.value": np.array([0.0312, 2.5e-7]), "statistic": np.array([np.inf, np.nan])})
    assert written("text", table).split()[2:] == ["0.0312", "Inf", "2.5e-7", "NA"]


@pytest.mark.parametrize("threshold", [0, 10**9])
def test_times_keep_their_fractions_near_1970_and_far_from_it(threshold, monkeypatch):
    monkeypatch.setattr(row_writer, "ARROW_FROM", threshold)
    monkeypatch.setattr(row_writer, "FEWEST_ROWS", 1)
    times = ["1969-12-31 23:59:59.25", "1850-06-01 10:00:00.125", "2024-02-29 12:30:00.000125", "2300-01-10"]
    days = np.array(times, "datetime64[us]").astype(np.int64) / 86_400e6
    assert written("csv", Table({"t": Numbers(days, "date")})).splitlines() == ["t", *times]

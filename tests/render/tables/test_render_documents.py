"""LaTeX and Word, and tables whose rows arrive in batches."""

import csv
import io
import os
import re
import shutil
import subprocess

import docx
import numpy as np
import pytest
from render_samples import AWKWARD, augmented, awkward_blocks, journal, tidy

from regtui.data.columns import Categories, Numbers
from regtui.errors import UserError
from regtui.render import rows as row_writer
from regtui.render.export import export, format_for_file, write
from regtui.render.lines import Viewport, line_width, printable, to_string
from regtui.render.terminal.journal import journal_page
from regtui.views.blocks import Entry, Journal, JournalRow, Prose, Table, streamed
from regtui.views.pictures import Chart, Mark

TEXT_FORMATS = ["text", "csv", "json", "markdown", "html", "latex"]


def written(format, *blocks):
    return "".join(export(blocks, format, Viewport(200)))


def saved(format, *blocks):
    file = io.BytesIO()
    advice = write(blocks, format, file, Viewport())
    return file.getvalue(), advice


def word(*blocks):
    return docx.Document(io.BytesIO(saved("docx", *blocks)[0]))


def in_batches(table, size):
    def part(cells, rows):
        if isinstance(cells, Categories):  # each batch has levels of its own
            used, codes = np.unique(cells.codes[rows], return_inverse=True)
            return Categories(
                np.where(cells.codes[rows] < 0, -1, codes), [cells.levels[code] for code in used]
            )
        return cells.take(rows) if isinstance(cells, Numbers) else cells[rows]

    def batches():
        for start in range(0, len(table.columns[".row"]), size):
            yield {name: part(cells, slice(start, start + size)) for name, cells in table.columns.items()}

    return streamed(batches)


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_batches_change_nothing_in_a_short_table(format):
    assert written(format, in_batches(augmented(30), 4)) == written(format, augmented(30))


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_every_batch_of_a_long_table_is_written(format):
    table = augmented(2_600)
    table.columns["country"].levels.append("a late name that is wider than any before it")
    table.columns["country"].codes[-1] = 3
    text = written(format, in_batches(table, 700))
    assert text.count("Chad") == np.count_nonzero(table.columns["country"].codes == 0)
    assert "a late name that is wider than any before it" in text


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_rows_are_written_before_later_batches_are_made(format):
    made = []

    def batches():
        for number in range(50):
            made.append(number)
            yield {"x": np.full(3_000, 7.25)}

    next(chunk for chunk in export([streamed(batches)], format, Viewport()) if "7.25" in chunk)
    assert made == [0]


@pytest.mark.parametrize("format", ["text", "markdown", "html", "latex"])
def test_kernels_write_what_the_loop_writes(format, monkeypatch):
    table, random = augmented(2_100), np.random.default_rng(4)
    wild = random.normal(size=2_100) * 10.0 ** random.integers(-30, 30, 2_100)
    wild[:8] = [np.nan, np.inf, -np.inf, 0, -0.0, 9.99996e-9, 5e-324, 1.7e308]
    extra = {"wild": wild, ".tiny": wild * 1e-20, "data": Numbers(wild), "p.value": random.random(2_100) ** 9}
    table = Table(table.columns | extra | {"count": np.arange(2_100)}, stars=True)
    by_kernels = written(format, table)
    monkeypatch.setattr(row_writer, "ARROW_FROM", 10**9)
    assert by_kernels.splitlines() == written(format, table).splitlines()


def test_a_csv_file_keeps_text_exactly():
    texts = [
        "it's",
        "'quoted'",
        "'",
        "-5",
        "e\u0301",
        "👩\u200d👧",
        "\x1b[31m",
        " padded ",
        "NA",
        "",
        "a\nb",
        "#1",
    ]
    content = saved("csv", Table({"x": texts, "y": np.zeros(len(texts))}))[0].decode()
    assert [row[0] for row in csv.reader(io.StringIO(content, newline=""))][1:] == texts
    assert '"NA"' in content and '"#1"' in content


def test_an_apostrophe_that_guards_a_formula_can_be_told_from_one_in_the_data():
    assert written("csv", Table({"x": ["=a", "'=a", "-2+3", "'a"]})).split()[1:] == [
        "'=a",
        "''=a",
        "'-2+3",
        "'a",
    ]


def test_csv_that_may_reach_a_terminal_sends_no_escape():
    assert written("csv", Table({"x": ["\x1b[2J\x9b"]})) == "x\n�[2J�\n"


def test_times_keep_their_fractions_of_a_second():
    days = np.array([19_000, 19_000 + 10 / 86_400, 19_000 + 0.125 / 86_400, -0.5, 90_000 + 0.1 / 86_400])
    assert written("csv", Table({"t": Numbers(days, "date")})).splitlines()[1:] == [
        "2022-01-08",
        "2022-01-08 00:00:10",
        "2022-01-08 00:00:00.125",
        "1969-12-31 12:00:00",
        "2216-05-31 00:00:00.1",
    ]


@pytest.mark.parametrize("text", ["Москва", "Αθήνα", "日本語", "Huệ", "Dąb", "שלום"])
def test_latex_keeps_what_the_standard_fonts_lack_and_says_so(text):
    for block in Table({"x": [text]}), Prose(text), Prose(text, "code"), Chart(text, [Mark(1, 1, "a")]):
        content, advice = saved("latex", block)
        assert text in content.decode() and "XeLaTeX" in advice[0]


def test_latex_spells_in_ascii_what_it_can():
    content, advice = saved("latex", Table({"x": ["Côte", "σ²", "5 €", "a---b"]}))
    assert not advice
    assert all(
        text in content.decode() for text in (r"C\^{o}te", r"$\sigma$$^{2}$", r"\texteuro", "a-{}-{}-b")
    )


def test_a_journal_is_one_table_however_many_models():
    assert written("latex", journal(14)).count(r"\begin{tabular}") == 1
    assert written("html", journal(14)).count("<table>") == 1
    assert [len(table.columns) for table in word(journal(14)).tables] == [15]


def one_row(*entries, **settings):
    row = JournalRow("x", "x", [Entry(b, se, b / se, p, b - 2 * se, b + 2 * se) for b, se, p in entries])
    return Journal(
        "", list("abc"[: len(entries)]), ["y"] * len(entries), [row], [], [], [], tidy(), **settings
    )


@pytest.mark.parametrize(
    ("entries", "settings", "expected"),
    [
        ([(1.23456, 0.5, 0.04)], {}, ["1.235*", "(0.500)"]),
        (
            [(1.23456, 0.5, 0.05), (0.01234, 0.00123, 1e-9)],
            {},
            ["1.2346", "0.0123***", "(0.5000)", "(0.0012)"],
        ),
        ([(9.994e-9, 2.27e-9, 0.009)], {}, ["9.99e-9**", "(2.27e-9)"]),
        ([(54321.6, 1234.4, 0.5)], {}, ["54322", "(1234)"]),
        ([(2.0, 1e-16, 0.0)], {}, ["2.000***", "(0.000)"]),
        ([(-0.001, 0.5, 0.07)], {"digits": 1, "stars": (0.1, 0.05)}, ["0.0*", "(0.5)"]),
        ([(3.0, 2.0, 0.0001)], {"below": "p", "stars": ()}, ["3.000", "(<0.001)"]),
        ([(3.0, 2.0, 0.1234)], {"below": "p"}, ["3.000", "(0.123)"]),
        ([(3.0, 2.0, 0.5)], {"below": "t"}, ["3.000", "(1.50)"]),
        ([(3.0, 2.0, 0.5)], {"below": "ci"}, ["3.000", "[-1.000,", "7.000]"]),
    ],
)
def test_the_cells_of_a_journal(entries, settings, expected):
    assert " ".join(written("text", one_row(*entries, **settings)).splitlines()[3:5]).split()[1:] == expected


@pytest.mark.parametrize("height", [8, 40])
@pytest.mark.parametrize("models", [2, 9])
def test_a_page_marks_its_row_and_keeps_its_model_in_view(models, height):
    table = journal(models, ["a", "b", "c"])
    for number, row in enumerate(table.rows):
        lines, starts = journal_page(table, Viewport(80, height), number, models - 1)
        marked = [span.text.strip() for line in lines for span in line if "reverse" in span.style]
        assert marked == [f"({models})", row.name] and max(map(line_width, lines)) <= 80
        assert to_string([lines[starts[number]]]).startswith(row.name)
    if models == 2:  # on a short screen, the errors move up beside their estimates
        assert starts[1] - starts[0] == (1 if height == 8 else 2)


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_compiles(engine, tmp_path):
    if not shutil.which(engine) and not os.environ.get("CI"):
        pytest.skip(f"needs {engine}")
    texts = [text for text in AWKWARD if engine == "xelatex" or (text.isascii() and text.isprintable())]
    tables = [
        tidy(stars=True, title="Côte, β̂ ≤ σ²"),
        Table({"x": np.ones(90)}),
        journal(20, below="ci"),
        one_row((1e-9, 1e-10, 1e-5)),
    ]
    fragment = written("latex", *awkward_blocks(texts), *tables, Chart("a", [Mark(1, 1, "b")]))
    assert fragment.isascii() == (engine == "pdflatex")
    preamble = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
    (tmp_path / "a.tex").write_text(f"{preamble}\n{fragment}\\end{{document}}\n", encoding="utf-8")
    command = [engine, "-halt-on-error", "-interaction=nonstopmode", "a.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout[-800:]


def test_word_has_a_real_table_with_three_rules():
    document = word(one_row((1.5, 0.25, 0.002), digits=2))
    table = document.tables[0]
    cells = [[cell.text for cell in row.cells] for row in table.rows]
    assert cells == [["Response: y", "a"], ["x", "1.50**"], ["", "(0.25)"]]
    rules = [
        [side.tag.rpartition("}")[2] for side in row._tr.xpath("w:tc[1]//w:tcBorders/*")]
        for row in table.rows
    ]
    assert rules == [["top"], ["top"], ["bottom"]]
    assert "** p < 0.01" in document.paragraphs[-1].text and not document.core_properties.author


def test_text_stays_text_in_word():
    texts = [*AWKWARD, "</w:t></w:r>", "{ DDEAUTO x }", "\x00"]
    document = word(Table({"name": texts}, title=texts[-3], footer=texts), *awkward_blocks(texts))
    assert [row.cells[0].text for row in document.tables[0].rows[1:]] == [
        printable(text).strip() for text in texts
    ]
    assert document.paragraphs[0].text == "</w:t></w:r>"


def test_word_takes_every_batch_and_refuses_a_huge_table():
    assert len(word(in_batches(augmented(230), 50)).tables[0].rows) == 231
    with pytest.raises(UserError, match="too many for Word"):
        word(augmented(3_000))


def test_advice_is_for_the_author_and_stays_out_of_a_document():
    table = one_row((1, 1, 1), advice="Try this.")
    content, advice = saved("latex", table)
    assert advice == ["Try this."] and b"Try this." not in content and "Try this." in written("text", table)


def test_a_name_gives_the_format():
    assert [format_for_file(name) for name in ("a.TEX", "b.c/d.docx", "e.md")] == [
        "latex",
        "docx",
        "markdown",
    ]
    with pytest.raises(UserError, match=r"\.csv"):
        format_for_file("table.xlsx")


def test_a_wide_table_turns_the_page_and_stays_within_its_margins():
    for models, landscape in (3, False), (8, True), (20, True):
        document = word(journal(models))
        page = document.sections[0]
        width = sum(column.width for column in document.tables[0].columns)
        assert (page.page_width > page.page_height) == landscape
        assert 0.5 < width / (page.page_width - page.left_margin - page.right_margin) < 1.01


def test_models_out_of_view_are_mentioned():
    assert "Models 1 to 3 of 9 are in view." in to_string(journal_page(journal(9), Viewport(70, 99))[0])


def test_stars_follow_an_exponent_in_latex_and_stay_plain_in_markdown():
    table = one_row((1e-9, 1e-10, 1e-5))
    assert r"$1.00\times10^{-9}{}^{***}$" in written("latex", table)
    assert " 1.00e-9*** " in written("markdown", table)


def test_a_missing_level_is_written_as_the_table_asks():
    table = Table({"g": Categories(np.array([0, -1]), ["a"])}, missing="none")
    assert written("text", table).split() == ["g", "a", "none"]


def test_a_table_too_wide_for_any_page_is_set_smaller():
    def type_size(models):
        return word(journal(models)).tables[0].cell(2, 1).paragraphs[0].style.font.size

    assert type_size(16) < type_size(2)
    assert "resizebox" in written("latex", journal(24)) and "resizebox" not in written("latex", journal(2))


def long_table(rows):
    return Table({"term": [f"term_{row}" for row in range(rows)], "estimate": np.arange(rows) / 7})


@pytest.mark.parametrize(
    "blocks",
    [[journal()], [long_table(3)], [long_table(99)], [Prose("a\n\nb", "code"), Prose("x", "equation")]],
)
def test_latex_closes_all_that_it_opens(blocks):
    """This holds where there is no TeX to compile it."""
    text, opened = written("latex", *blocks), []
    for word, name in re.findall(r"\\(begin|end)\{(\w+)\}", text):
        if word == "begin":
            opened.append(name)
        else:
            assert opened.pop() == name
    bare = re.sub(r"\\[{}]", "", text)
    assert not opened and bare.count("{") == bare.count("}")
    assert text.count(r"\toprule") == text.count(r"\bottomrule")
    assert text.startswith(r"% Needs \usepackage{booktabs,longtable}")


def test_latex_breaks_a_long_table_across_pages_and_keeps_a_journals_foot():
    assert r"\endhead" in written("latex", long_table(99)) and "longtable}{" not in written(
        "latex", long_table(3)
    )
    table = journal()
    assert written("latex", table).count(r"\midrule") == 2
    assert all(f"\n{row.name} & " in written("latex", table) for row in table.figures if row.name.isascii())


def test_latex_keeps_stars_and_code_and_an_accent_on_one_of_its_own_characters():
    assert "^{***}" in written("latex", Table({"p.value": np.array([1e-5, 0.5])}, stars=True))
    assert "\\begin{verbatim}\na_b  $c\n" in written("latex", Prose("a_b  $c", "code"))
    assert "\\%\u0301" in written("latex", Prose("%\u0301"))


def test_word_has_the_prose_too_and_repeats_a_tables_head_on_each_page():
    document = word(Prose("Careful", "warning"), Prose("Plain"), long_table(3))
    assert [each.text for each in document.paragraphs[:2]] == ["Warning: Careful", "Plain"]
    assert ["tblHeader" in row._tr.xml for row in document.tables[0].rows] == [True, False, False, False]


def test_a_batch_with_no_rows_and_batches_of_plain_text_are_written():
    def batches():
        for names in ([], ["a"], ["b", "c"]):
            yield {"name": names}

    assert re.findall("[abc]$", written("text", streamed(batches)), re.M) == ["a", "b", "c"]

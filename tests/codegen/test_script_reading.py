"""A script reads a file as regtui does, or is refused with the cause."""

import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

import regtui

SAVERS = {
    "european": lambda frame, path: frame.to_csv(
        path, sep=";", decimal=",", encoding="cp1252", date_format="%d.%m.%Y"
    ),
    "packed": lambda frame, path: frame.to_csv(path, na_rep="n/a", index=False, compression="gzip"),
    "titled": lambda frame, path: path.write_text(
        "Survey\n\n"
        + frame.to_csv(index=False).replace(",", ", ").replace("\n", "\n,,\n", 5)
        + "\nSource: us\n",
        encoding="utf-8",
    ),
    "money": lambda frame, path: frame.assign(
        y=[f"${y * 1000:,.2f}" if y > 8 else f"(${abs(y) * 1000:,.2f})" for y in frame["y"]]
    ).to_csv(path, index=False),
    "european with gaps": lambda frame, path: frame.assign(g=frame["g"].fillna("none")).to_csv(
        path, sep=";", decimal=",", na_rep="n/a", index=False
    ),
    "spaces": lambda frame, path: frame.drop(columns="moment").to_csv(
        path, sep=" ", na_rep="NA", index=False
    ),
    "numbered": lambda frame, path: path.write_text(
        frame.to_csv(index_label=False).replace("\n", "\n,,\n", 5), encoding="utf-8"
    ),
    "sheet.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "parquet": lambda frame, path: frame.astype({"g": "category", "z": "float32"}).to_parquet(path),
    "plain.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "table.zip": lambda frame, path: frame.to_csv(path, index=False),
    "totalled": lambda frame, path: path.write_text(frame.to_csv(index=False) + "Total\n", encoding="utf-8"),
    "data.dta": lambda frame, path: pyreadstat.write_dta(frame, path),
    "data.sav": lambda frame, path: pyreadstat.write_sav(frame, path),
    "data.xpt": lambda frame, path: pyreadstat.write_xport(frame, path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True, date_format="iso"),
}


@pytest.mark.parametrize("way", SAVERS)
def test_the_script_reads_the_file_as_regtui_does(frame, tmp_path, assert_repeats, way):
    SAVERS[way](frame, path := tmp_path / way)
    assert_repeats(regtui.lm("y ~ x + z + g + flag + day", path, drop_rows=[7, 50]))


def test_stray_cells_are_handled_as_the_model_handles_them(frame, tmp_path, assert_repeats):
    frame.assign(p=["pending", *frame["p"][1:]]).to_csv(path := tmp_path / "stray.csv", index=False)
    assert_repeats(regtui.lm("y ~ p + log(p)", path, where="p != 'pending'"))
    assert_repeats(regtui.lm("y ~ as.numeric(p)", path))
    assert_repeats(regtui.lm("y ~ I(p > 0.5)", path, drop_rows=[1]))
    with pytest.raises(regtui.UserError, match="mixes numbers with text"):
        regtui.lm("y ~ copy", path, let={"copy": "p"}, drop_rows=[1]).code("r")


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_labels_are_levels_and_a_year_is_a_number(frame, tmp_path, assert_repeats, suffix):
    table = frame[["y", "x", "k", "w"]].assign(year=2000.0 + np.arange(90) % 20)
    labels = {"k": {1: "poor", 2: "fair", 3: "good", 4: "fine"}, "w": {0: "none"}}
    write, formats = (
        (pyreadstat.write_dta, {"year": "%ty"}) if suffix == "dta" else (pyreadstat.write_sav, None)
    )
    write(table, path := tmp_path / f"data.{suffix}", variable_value_labels=labels, variable_format=formats)
    assert_repeats(regtui.lm("y ~ year + k + w", path))
    assert_repeats(regtui.lm("k ~ year + I(as.numeric(k) * x)", path))


def test_spss_may_label_text_too(frame, tmp_path, assert_repeats):
    table = frame[["y"]].assign(sex=np.where(frame["flag"], "f", "m"))
    labels = {"sex": {"f": "woman", "m": "man"}}
    pyreadstat.write_sav(table, path := tmp_path / "data.sav", variable_value_labels=labels)
    assert_repeats(regtui.lm("y ~ sex", path))


@pytest.mark.parametrize("zone", ["+01:00", "-0530", "Z"])
def test_times_keep_their_zone(frame, tmp_path, assert_repeats, zone):
    zoned = frame.assign(moment=frame["moment"].dt.strftime("%Y-%m-%dT%H:%M:%S") + zone)
    zoned.to_csv(path := tmp_path / "zoned.csv", index=False)
    assert_repeats(regtui.lm("y ~ moment + hour(moment)", path, where="moment > '2023-02-01'"))
    assert_repeats(regtui.lm("y ~ hour(ifelse(x > 5, moment, moment + 0.25))", path))


def test_a_format_reads_dates_that_could_mean_two_things(tmp_path, assert_repeats):
    (path := tmp_path / "data").write_text("y,d\n1,01/02/2024\n2,01/03/2024\n4,01/04/2024\n3,02/04/2024\n")
    assert_repeats(regtui.lm("y ~ as.Date(d, '%d/%m/%Y')", path))


@pytest.mark.parametrize(
    "spelling", ["%Y-%m", "%d %b %Y", "%d/%m/%Y %H:%M:%S", "%B %d, %Y", "%a %b %e %H:%M:%S %Y"]
)
def test_dates_keep_their_spelling(frame, tmp_path, assert_repeats, spelling):
    frame.assign(day=frame["moment"].dt.strftime(spelling)).to_csv(
        path := tmp_path / "dates.csv", index=False
    )
    assert_repeats(regtui.lm("y ~ day + I(as.Date(digits %/% 1e4, '%Y') * x / 1e4)", path))


def test_a_sheet_with_empty_rows_among_the_data(frame, tmp_path, assert_repeats):
    gappy = frame[["y", "x", "g"]].dropna().reindex(range(90))
    gappy.to_excel(path := tmp_path / "gappy.xlsx", index=False, startrow=1, startcol=2)
    assert_repeats(regtui.lm("y ~ x + g", path, drop_rows=[60]))


def test_a_sheet_with_no_header(frame, tmp_path, assert_repeats):
    frame[["y", "p"]].to_excel(
        path := tmp_path / "bare.xlsx", index=False, header=False, startrow=1, startcol=2
    )
    assert_repeats(regtui.lm("V1 ~ V2", path))


def test_only_the_rows_that_were_asked_for_are_read(tmp_path, assert_repeats):
    (path := tmp_path / "two.csv").write_text(f"Monthly\ny,x\n{ROWS}\nYearly\na,b,c\n1,2,3\n")
    assert_repeats(regtui.lm("y ~ x", path, skip=1, max_rows=5))


def test_times_that_cross_a_change_of_the_clocks_have_no_simple_hour(frame, lang):
    zoned = frame.assign(moment=frame["moment"].dt.tz_localize("UTC").dt.tz_convert("Europe/Paris"))
    assert "%z" in regtui.lm("y ~ moment", zoned).code("r")
    with pytest.raises(regtui.UserError, match="change of the clocks"):
        regtui.lm("y ~ hour(moment)", zoned).code(lang)


ROWS = "1,1\n2,3\n4,4\n5,8\n7,9\n"


def zipped_on_a_mac(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("__MACOSX/._data.csv", "\0\5")
        archive.writestr("data.csv", "y,x\n" + ROWS)


def with_durations(path):
    pd.DataFrame({"y": [1, 2, 4], "x": pd.to_timedelta([3, 5, 4], "h")}).to_parquet(path)


def in_a_database(path):
    with closing(sqlite3.connect(path)) as database:
        pd.DataFrame({"y": [1, 2, 4], "x": [3, 5, 4]}).to_sql("rows", database, index=False)


def in_a_folder(path):
    path.mkdir()
    for name in "ab":
        (path / f"{name}.csv").write_text("y,x\n" + ROWS)


@pytest.mark.parametrize(
    ("write", "said"),
    [
        (zipped_on_a_mac, "zip archive"),
        (with_durations, "lengths of time"),
        (lambda path: path.write_text('y,x,"a\nb"\n1,1,1\n2,3,1\n4,4,1\n'), "line break"),
        (lambda path: path.write_text(f"y,x\n{ROWS}8,\uff11\uff12\n", encoding="utf-8"), "full-width"),
        (in_a_folder, "several files"),
        (in_a_database, "cannot read a database"),
        (lambda path: path.write_bytes(pa.compress(f"y,x\n{ROWS}".encode(), "zstd", asbytes=True)), "zstd"),
        (lambda path: path.write_text(f"y,x\n{ROWS}# a pause\n{ROWS}"), "comment"),
        (lambda path: path.write_text("y,x\n1,1:02:03\n2,0:26:04\n4,0:31:00\n"), "lengths of time"),
    ],
)
def test_a_file_that_needs_repairs_points_to_clean(tmp_path, lang, write, said):
    write(path := tmp_path / "data")
    fit = regtui.lm("y ~ x", path)
    with pytest.raises(regtui.UserError, match=said) as raised:
        fit.code(lang)
    assert "regtui clean DATA" in raised.value.hint


def test_data_without_a_file_gets_a_marked_placeholder(frame, lang):
    script = regtui.lm("y ~ x", frame).code(lang)
    assert "# EDIT THIS" in script and "PATH/TO/YOUR/DATA" in script


@pytest.mark.parametrize(
    ("text", "formula", "said"),
    [
        ("y,d\n1,2024-01-05\n2,7 Feb 2024\n4,2024-03-09\n", "y ~ d", "spelt in several ways"),
        ('y,g\n1,"NA"\n2,NA\n4,b\n5,b\n', "y ~ g", 'the text "NA"'),
        ('{"y": [1, 2, 4], "x": [1, 2, 3]}', "y ~ x", "flat list of records"),
        ("y,x\n1,0\n2,1\n4,2\n5,4\n", "y ~ pmax(x, mean(log(x)))", "infinite values"),
    ],
)
def test_what_cannot_be_repeated_is_refused(tmp_path, lang, text, formula, said):
    (path := tmp_path / "data").write_text(text)
    fit = regtui.lm(formula, path)
    with pytest.raises(regtui.UserError, match=said):
        fit.code(lang)


@pytest.mark.parametrize(
    ("text", "formula", "said"),
    [
        (
            "y,d\n1,01/02/2024\n2,01/13/2024\n4,01/04/2024\n3,02/04/2024\n",
            "y ~ as.Date(d, '%d/%m/%Y')",
            "another order",
        ),
        (
            "y,x\n" + "".join(f"{n % 7},{n if n % 20 else f'lost {n}'}\n" for n in range(2400)),
            "y ~ as.numeric(x)",
            "stray text",
        ),
        ("y  x  who\n1  1  Al Bo\n2  3  Cy\n4  4  Di Em\n", "y ~ x", "aligned columns"),
    ],
    ids=["dates", "strays", "aligned"],
)
def test_cells_that_other_readers_would_take_otherwise_are_refused(tmp_path, lang, text, formula, said):
    (path := tmp_path / "data").write_text(text)
    fit = regtui.lm(formula, path)
    with pytest.raises(regtui.UserError, match=said):
        fit.code(lang)


def test_r_is_not_asked_to_read_weeks(tmp_path):
    (path := tmp_path / "data").write_text("y,week\n1,2021511\n2,2021521\n4,2022011\n")
    with pytest.raises(regtui.UserError, match="numbers of weeks"):
        regtui.lm("y ~ as.Date(week, '%G%V%u')", path).code("r")


def test_a_stored_na_is_text(tmp_path, assert_repeats):
    table = pd.DataFrame({"y": [1.0, 2, 4, 7, 5, 9] * 2, "g": ["NA", "NA", "EU", "EU", None, "NA"] * 2})
    table.to_json(path := tmp_path / "data.jsonl", orient="records", lines=True)
    assert_repeats(regtui.lm("y ~ g", path))


def test_data_that_no_file_holds_as_it_is_fitted_is_refused(frame, tmp_path, lang):
    (path := tmp_path / "data").write_text("value,a,b\n1,1,5\n2,3,4\n4,4,9\n")
    stacked = regtui.lm("value ~ .", path, stack=["a", "b"])
    with pytest.raises(regtui.UserError, match="--stack has renamed"):
        stacked.code(lang)
    with pytest.raises(regtui.UserError, match="no name of its own"):
        regtui.lm("y ~ .", frame[["y", "x", "z"]].set_axis(["y", "x", "x"], axis=1)).code(lang)


def test_a_missing_code_in_a_plain_file(frame, tmp_path, assert_repeats):
    frame[["y", "x"]].fillna(-999).to_csv(path := tmp_path / "coded.csv", index=False)
    assert_repeats(regtui.lm("y ~ x", path, na=["-999"]))


def test_logicals_in_any_letter_case(frame, tmp_path, assert_repeats):
    frame.assign(flag=frame["flag"].astype(str).str.lower()).to_csv(path := tmp_path / "d.csv", index=False)
    assert_repeats(regtui.lm("y ~ I(flag * x)", path, where="flag | k > 1"))


def test_two_codes_may_share_a_label(frame, tmp_path, assert_repeats):
    labels = {"k": {1: "low", 2: "middle", 3: "middle", 4: "high"}}
    pyreadstat.write_dta(frame[["y", "k"]], path := tmp_path / "data.dta", variable_value_labels=labels)
    assert_repeats(regtui.lm("y ~ k", path))
    assert_repeats(regtui.lm("k ~ y", path))


def test_a_comparison_keeps_the_rows_of_a_column_in_single_precision(frame, tmp_path, assert_repeats):
    """0.1 is stored as 0.10000000149, which a plain comparison would take for more than 0.1."""
    table = frame[["y", "x"]].assign(dose=np.resize(np.float32([0.1, 0.2, 0.3]), len(frame))).dropna()
    table.to_stata(path := tmp_path / "doses.dta", write_index=False)
    fit = regtui.lm("y ~ x", path, where="dose > 0.1")
    assert fit.glance()["nobs"].item() == (table["dose"] > 0.15).sum()
    assert_repeats(fit)


def test_an_r_script_guards_its_rows_and_reads_months_in_english(frame, tmp_path):
    SAVERS["titled"](frame.assign(day=frame["day"].dt.strftime("%d %b %Y")), path := tmp_path / "dated.csv")
    assert 'Sys.setlocale("LC_TIME", "C")' in regtui.lm("y ~ day", path).code("r")
    (path := tmp_path / "gappy.csv").write_text("y,x\n1,1\n,\n2,3\n4,4\n")
    assert "stopifnot(nrow(data) == 3)" in regtui.lm("y ~ x", path).code("r")


def test_quoted_cells_may_follow_a_space(tmp_path, assert_repeats):
    rows = "".join(
        f'{y}, "{g}", {x}\n'
        for y, g, x in zip([1, 2, 4, 3, 7], ["a, b", "c"] * 3, [1, 3, 2, 5, 8], strict=False)
    )
    (path := tmp_path / "spaced.csv").write_text(f"y, g, x\n{rows}")
    assert_repeats(regtui.lm("y ~ g + x", path))


def test_na_is_a_level_where_a_file_stores_its_missing_values(tmp_path, assert_repeats):
    table = pd.DataFrame({"y": [1.0, 2, 4, 3, 7, 6], "region": ["NA", "EU", "NA", "EU", "AS", "AS"]})
    table.to_stata(path := tmp_path / "regions.dta", write_index=False)
    assert_repeats(regtui.lm("y ~ region", path))


def test_a_script_has_the_levels_that_a_sample_of_streamed_data_lacks(tmp_path, assert_repeats):
    draw, rows = np.random.default_rng(0), 150_000
    table = pd.DataFrame({"y": draw.integers(0, 9, rows), "g": draw.choice(["b", "c"], rows)})
    table.loc[[7, 90_001], ["y", "g"]] = 4, "a"
    table.to_csv(path := tmp_path / "long.csv", index=False)
    assert_repeats(regtui.lm("y ~ g", path, memory=0))


@pytest.mark.parametrize(
    "cells",
    [
        ['"1,200"', '"3,400.5"', "5", "12", "7", "90"],
        ["$1", "$3.5", "$5", "$12", "$7", "$90"],
        ["(1)", "3.5", "5", "(12)", "7", "90"],
        ['"1,5"', '"3,25"', "5", "12", "7", "90"],
        ["1", "n/a", "5", "12", "7", "90"],
        ["T", "F", "T", "T", "F", "F"],
        ["01", "1", "01", "2", "1", "2"],
        ["a ", "b", "a", " b", "a", "b"],
    ],
)
def test_each_way_of_writing_a_cell_is_undone_alone(tmp_path, assert_repeats, cells):
    rows = "".join(f"{y},{cell}\n" for y, cell in zip([1, 2, 4, 3, 7, 9], cells, strict=True))
    (path := tmp_path / "data.csv").write_text(f"y,x\n{rows}")
    assert_repeats(regtui.lm("y ~ x", path))


def test_a_word_may_be_named_as_missing_and_a_stored_na_stays_a_level(tmp_path, assert_repeats):
    (path := tmp_path / "data.csv").write_text("y,g\n1,up\n2,down\n4,refused\n3,up\n7,down\n")
    assert_repeats(regtui.lm("y ~ g", path, na=["refused"]))
    path.write_text('y,g\n1,"NA"\n2,"EU"\n4,"NA"\n3,"EU"\n7,"AS"\n8,"AS"\n')
    assert_repeats(regtui.lm("y ~ g", path))


@pytest.mark.parametrize("separator", ["\t", "   "])
def test_tabs_and_runs_of_spaces(tmp_path, assert_repeats, separator):
    (path := tmp_path / "data.txt").write_text(f"y,x\n{ROWS}".replace(",", separator))
    assert_repeats(regtui.lm("y ~ x", path))


def test_a_sheet_with_a_title_in_its_first_column(frame, tmp_path, assert_repeats):
    with pd.ExcelWriter(path := tmp_path / "titled.xlsx") as book:
        frame[["y", "p"]].to_excel(book, index=False, startrow=2)
        book.sheets["Sheet1"]["A1"] = "Survey"
    assert_repeats(regtui.lm("y ~ p", path))


def test_a_filter_on_a_time_with_a_zone_goes_by_its_own_clock(tmp_path, assert_repeats):
    rows = "".join(f"{hour * hour % 7},2024-03-01T{hour:02}:00:00+05:00\n" for hour in range(20))
    (path := tmp_path / "data.csv").write_text(f"y,moment\n{rows}")
    assert_repeats(regtui.lm("y ~ hour(moment)", path, where="moment > '2024-03-01 08:30'"))


def test_an_r_script_asks_for_utf_8_where_it_needs_it(frame, tmp_path):
    frame.to_csv(path := tmp_path / "data.csv", index=False)
    assert "C.UTF-8" in regtui.lm("y ~ g", path).code("r")
    assert "C.UTF-8" not in regtui.lm("y ~ x", path).code("r")

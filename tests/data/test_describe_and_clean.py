"""What `describe` and `clean` say, from data in memory and from data in many parts."""

import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from reader_kit import read
from source_kit import cells, opened

from regtui.api.output import frame_of_blocks
from regtui.cli import main
from regtui.data.opening import frame_source
from regtui.engine import profiles
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.views.registry import Options
from regtui.views.tables import describe

MEMORY = [(), ("--memory", "0")]


@pytest.fixture
def run(capsys):
    def printed(*arguments):
        assert main([str(argument) for argument in arguments]) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return printed


@pytest.fixture
def frame(tmp_path):
    """Also written to `tmp_path`, in five files."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=900)
    frame = pd.DataFrame(
        {
            "x": 1e6 + x,
            "y": np.where(rng.random(900) < 0.2, np.nan, rng.exponential(size=900) - x),
            "n": rng.integers(0, 4, 900),
            "g": rng.choice(["a", "b", "c", "d", None], 900, p=[0.1, 0.4, 0.3, 0.15, 0.05]),
        }
    )
    for index, rows in enumerate(np.split(np.arange(900), [1, 30, 200, 700])):
        frame.iloc[rows].to_parquet(tmp_path / f"{index}.parquet", index=False)
    return frame


@pytest.mark.parametrize("memory", MEMORY)
@pytest.mark.parametrize("options", [(), ("--where", "n > 1")])
def test_figures_agree_with_pandas(run, frame, tmp_path, memory, options, monkeypatch):
    monkeypatch.setattr(profiles, "MOST_COLLECTED", 128)
    if options:
        frame = frame[frame.n > 1]
    found = pd.read_csv(
        io.StringIO(run("describe", tmp_path, "--format", "csv", *memory, *options)), index_col=0
    )
    numbers = frame[["x", "y", "n"]]
    np.testing.assert_allclose(
        found.loc[list(numbers), "mean":"max"], numbers.describe().T.loc[:, "mean":], 1e-9
    )
    assert found.missing.tolist() == frame.isna().sum().tolist()
    counts = frame.g.value_counts()
    assert found.loc["g", "values"] == ", ".join(f"{g} {rows}" for g, rows in counts[:3].items()) + ", …"
    bins = np.histogram(frame.y.dropna(), 8)[0]
    assert found.loc["y", "histogram"] == "".join(" ▁▂▃▄▅▆▇█"[-(-8 * rows // bins.max())] for rows in bins)
    last_row = run("describe", tmp_path, *memory, *options).split("Correlations")[1].splitlines()
    shown = next(line for line in last_row if line.startswith("y")).split()[1:]
    assert list(map(float, shown)) == numbers.corr().y.round(2).tolist()


@pytest.mark.parametrize("memory", [None, 0])
def test_counts_stand_for_repeated_rows(frame, tmp_path, memory):
    def described(source, **state):
        analysis = Workspace(source).analyse(State(source.origin, **state))
        return frame_of_blocks(describe.describe(analysis, Options(records=True)))

    repeated = frame_source(frame.loc[frame.index.repeat(frame.n)].reset_index(drop=True))
    found, expected = described(opened(tmp_path, memory), counts="n"), described(repeated)
    pd.testing.assert_frame_equal(found, expected, rtol=1e-9)


def test_too_many_levels_to_count(run, frame, tmp_path, monkeypatch):
    monkeypatch.setattr(describe, "MOST_LEVELS", 3)
    assert "over 3 different" in run("describe", tmp_path, "--memory", "0")


@pytest.mark.parametrize("memory", MEMORY)
def test_dates_strays_and_empty_columns(run, tmp_path, memory):
    (path := tmp_path / "a.csv").write_text(
        "day,x,none\n2024-03-01,1,\n2024-01-31,2,\n,soon,\n2024-02-01,3,\n"
    )
    said = run("describe", path, *memory)
    assert "2024-01-31 to 2024-03-01" in said and "'soon' on line 4" in said and "empty" in said
    assert "soon' on" not in run("describe", path, "--where", 'x != "soon"', *memory)


def test_variable_labels_are_shown(run, tmp_path):
    frame = pd.DataFrame({"y": [1.0, 2], "x": [3.0, 5]})
    pyreadstat.write_dta(frame, path := tmp_path / "a.dta", column_labels={"y": "Yield per hectare"})
    assert "Yield per hectare" in run("describe", path) and ",Yield per" in run(
        "describe", path, "--format", "csv"
    )


@pytest.mark.parametrize("memory", MEMORY)
def test_clean_gives_every_digit_of_the_selected_rows(run, frame, tmp_path, memory):
    text = run("clean", tmp_path, "--let", "z = x / 3", "--where", "n > 0", "--drop-rows", "900", *memory)
    expected = frame.assign(z=frame.x / 3)[:-1].query("n > 0").reset_index(drop=True)
    found = pd.read_csv(io.StringIO(text))
    pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_clean_reads_back_as_its_source_was_read(run, tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "A title\n\nprice;lap;at;code;stray\n"
        "1.234,5 €;1:02:03;2024-01-01T00:30:00.25+01:00;007;1,5\n"
        "2,5 €;26:04;2024-07-01T00:30:00-03:30;008;soon\n"
        "3,0 €;0:00:07;;009;2,25\n"
    )
    source, again = opened(path), read(run("clean", path))
    assert cells(again, source.names[:-1]) == cells(source, source.names[:-1])
    np.testing.assert_allclose(again.column("at").local(), source.column("at").local(), rtol=1e-15)
    assert cells(again, ["stray"]) == {"stray": ["1.5", "soon", "2.25"]}


def test_the_first_stray_is_named_and_times_are_local(run, tmp_path):
    for name, stray in (("a", "soon"), ("b", "later")):
        rows = "".join(f"{x},2024-01-0{day}T00:30+01:00\n" for day, x in enumerate([1, 2, 3, stray, 4, 5], 1))
        (tmp_path / f"{name}.csv").write_text("x,at\n" + rows)
    said = " ".join(run("describe", tmp_path, "--memory", "0").split())
    assert "'soon' on line 5 of a.csv" in said and "2024-01-01 00:30:00 to" in said


@pytest.mark.parametrize("memory", [None, 0])
def test_the_rows_listed_include_those_excluded(frame, tmp_path, memory):
    source, passing = opened(tmp_path, memory), frame[frame.n > 1]
    state = State(source.origin, where="n > 1", excluded=frozenset({int(passing.index[3]) + 1}))
    found = frame_of_blocks(describe.rows(Workspace(source).analyse(state), Options()))
    assert found[".row"].tolist() == (passing.index + 1).tolist() and found.x.tolist() == passing.x.tolist()


def test_clean_writes_good_cells_plainly_beside_a_stray_and_keeps_gaps_and_fractions(run, tmp_path):
    rows = [f'"1,{day:03}.50",{day}/01/2024,2024-01-01 10:00:00.25' for day in range(1, 21)]
    (path := tmp_path / "d.csv").write_text("\n".join(["x,day,moment", *rows, ",,2024-01-02", "lost,soon,"]))
    lines = run("clean", path).splitlines()
    assert lines[1] == "1001.5,2024-01-01,2024-01-01T10:00:00.25"
    assert lines[-2].startswith("NA,NA,") and lines[-1] == "lost,soon,NA"


def test_describe_says_how_the_file_was_read_and_what_is_doubtful(run, tmp_path):
    rows = "".join(f"{row};{row},5;-\n" for row in range(20))
    (path := tmp_path / "d.csv").write_text(f"a;b;c\n{rows}lost;1;2\n")
    text = " ".join(run("describe", path).split())
    for words in (
        "separator: semicolon",
        "In c, '-' is read as missing.",
        "has 'lost' on line 22",
        "Quartiles",
    ):
        assert words in text
    assert "a,doubtful" in run("describe", path, "--format", "csv")


def test_clean_keeps_the_zone_of_a_time_beside_a_stray(run, tmp_path):
    rows = "".join(f"2024-01-{day:02}T10:00:00+02:00,1\n" for day in range(1, 21))
    (path := tmp_path / "d.csv").write_text(f"moment,y\n{rows}soon,2\n")
    assert run("clean", path).splitlines()[1] == "2024-01-01T10:00:00+02:00,1"


def test_describe_counts_the_files_and_finds_a_stray_in_a_later_one(run, tmp_path):
    rows = "".join(f"{row},{row % 7}\n" for row in range(30))
    (tmp_path / "a.csv").write_text(f"x,y\n{rows}")
    (tmp_path / "b.csv").write_text(f"x,y\n{rows}lost,1\n")
    text = " ".join(run("describe", tmp_path, "--memory", "0").split())
    assert "files: 2" in text and "has 'lost'" in text and "Correlations" not in text

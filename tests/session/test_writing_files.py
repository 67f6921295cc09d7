"""`--output`, and the rules that every export shares."""

import os
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from cli_kit import CARS, COMMAND, Terminal, run

import regtui
from regtui.session.writing import belongs_to, replacing


@pytest.mark.parametrize(
    ("words", "name", "start"),
    [
        (("tidy", *CARS), "t.csv", "term,"),
        (("tidy", *CARS), "t.JSON", "["),
        (("tidy", *CARS), "t.md", "|"),
        (("tidy", *CARS, "--format", "csv"), "t.dat", "term,"),
        (("report", *CARS), "report", "<!"),
        (("plot", *CARS), "p.svg", "<svg"),
        (("clean", "cars"), "plain", "speed,dist"),
        (("datasets",), "d.json", "["),
    ],
)
def test_the_name_gives_the_format(words, name, start):
    status, out, _ = run(*words, "--output", name)
    assert (status, out) == (0, "") and Path(name).read_text().startswith(start)


def test_the_name_gives_a_scripts_language():
    assert run("code", *CARS, "--output", "m.py").status == 0 and "statsmodels" in Path("m.py").read_text()
    assert run("code", *CARS, "--output", "m.py", "--lang", "r").status == 2


def test_word_goes_to_a_file_and_never_to_a_terminal():
    assert run("compare", *CARS, "--output", "t.docx").status == 0
    assert b"<w:tbl>" in zipfile.ZipFile("t.docx").read("word/document.xml")
    assert "--output" in run("compare", *CARS, "--format", "docx", stream=Terminal).err


def test_an_unknown_ending_is_a_wrong_call():
    status, _, err = run("tidy", *CARS, "--output", "t.xlsx")
    assert status == 2 and ".csv" in err and not os.path.exists("t.xlsx")


@pytest.mark.parametrize("name", ["d.csv", "./d.csv", "soft.csv", "hard.csv"])
def test_the_data_is_never_written_over(data, name):
    os.symlink(data, "soft.csv")
    os.link(data, "hard.csv")
    before = data.read_bytes()
    assert "is the data itself" in run("augment", "d.csv", "y ~ x", "--output", name).err
    with pytest.raises(regtui.UserError, match="is the data itself"):
        regtui.lm("y ~ x", data).show("tidy").save(name)
    assert data.read_bytes() == before


def test_data_redirected_to_standard_input_is_never_written_over(data):
    before = data.read_bytes()
    with data.open() as file:
        words = ["augment", "-", "y ~ x", "--output", "d.csv"]
        done = subprocess.run([*COMMAND, *words], stdin=file, capture_output=True, text=True)
    assert "is the data itself" in done.stderr and data.read_bytes() == before


def test_a_folder_or_a_pattern_gains_no_file():
    os.mkdir("parts")
    assert belongs_to("parts/out.csv", "parts") and belongs_to("out.csv", "*.csv")
    assert not belongs_to("out.csv", "parts") and not belongs_to("out.tex", "*.csv")
    assert not belongs_to("tables/out.csv", "*.csv")
    assert not belongs_to("cars", "cars")


def test_a_failure_leaves_the_old_file_and_success_its_permissions():
    old = Path("t.csv")
    old.write_text("old")
    old.chmod(0o600)
    assert run("tidy", "mtcars", "mpg ~ nothing", "--output", old).status == 1
    with pytest.raises(ZeroDivisionError), replacing("t.csv") as file:
        file.write(b"half")
        raise ZeroDivisionError
    assert old.read_text() == "old"
    run("tidy", *CARS, "--output", old)
    assert old.read_text().startswith("term") and stat.S_IMODE(old.stat().st_mode) == 0o600
    assert os.listdir() == ["t.csv"]


def test_a_killed_export_leaves_nothing():
    code = (
        "import os; from regtui.session.writing import replacing\n"
        "with replacing('t.csv') as file: file.write(b'rows'); file.flush(); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == -9
    assert os.listdir() == []

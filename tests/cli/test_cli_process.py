"""What only a real process shows: imports, pipes and the shell."""

import shutil
import subprocess

import pytest
from cli_kit import CARS, COMMAND, python, run

from regtui.cli.arguments import PURPOSES

needs_bash = pytest.mark.skipif(not shutil.which("bash"), reason="there is no bash here")


def imported_by(*words):
    return python(f"import sys, regtui.cli; regtui.cli.main({list(words)}); print(*sys.modules)").split()


def test_help_imports_no_numpy():
    modules = imported_by("--help")
    assert "argparse" in modules and "numpy" not in modules


def test_printing_imports_no_textual():
    modules = imported_by("report", *CARS)
    assert "numpy" in modules and "textual" not in modules


@pytest.mark.parametrize("command", PURPOSES)
def test_every_command_has_help_with_an_example(command):
    status, out, _ = run("help", command)
    assert status == 0 and f"regtui {command}" in out.partition("examples:")[2]


def test_a_closed_pipe_ends_quietly():
    words = ["augment", "gapminder", "lifeExp ~ year", "--format", "json"]
    with subprocess.Popen([*COMMAND, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@needs_bash
def test_with_stderr_closed_notes_stay_out_of_the_result():
    words = ["tidy", "penguins", "body_mass ~ sex", "--format", "csv"]
    done = subprocess.run(["bash", "-c", '"$@" 2>&-', "bash", *COMMAND, *words], capture_output=True)
    assert done.returncode == 0 and len(done.stdout.splitlines()) == 3


@needs_bash
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("su", "summary"),
        ("pen", "penguins"),
        ("sal", "sales.csv"),
        ("tidy sal", "sales.csv"),
        ("tidy cars --wh", "--where"),
        ("plot cars y --kind q", "qq"),
    ],
)
def test_bash_completes(tmp_path, typed, offered):
    (tmp_path / "sales.csv").touch()
    press_tab = f"COMP_WORDS=(regtui {typed}); COMP_CWORD={len(typed.split())}; _shtab_regtui"
    script = f'{run("completion", "bash").out}\n{press_tab}; echo "${{COMPREPLY[*]}}"'
    done = subprocess.run(["bash"], input=script, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.strip() == offered

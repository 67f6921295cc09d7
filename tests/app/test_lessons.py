"""Every step of every lesson at 80×24, what the lessons claim, and lesson files of the teacher's own."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from regtui.cli import main
from regtui.errors import UserError
from regtui.lessons import files
from regtui.lessons.files import BUNDLED, read_lesson
from regtui.lessons.playing import handout
from regtui.lessons.sentences import filled
from regtui.session.saved import resume
from regtui.session.workspace import Workspace


def figures(lesson, number, *placeholders, seed=None):
    step, workspace = read_lesson(lesson).steps[number - 1], Workspace()
    states = [step.state, *step.others, *step.cited]
    if seed:
        states = [
            replace(s, origin=replace(s.origin, location=f"{s.origin.location},seed={seed}")) for s in states
        ]
    models = list(map(workspace.analyse, states))
    return [float(filled(f"{{{each}:9}}", models, step.options)) for each in placeholders]


@pytest.mark.parametrize("name", BUNDLED)
def test_every_step_fits_the_screen(app, name):
    bench = app(lesson=name)
    steps = bench.main.tab.lesson.steps
    for number in range(1, len(steps) + 1):
        assert f"step {number} of {len(steps)}" in bench.text
        assert not re.search("┃|little room|No room|has a bug|[{}]|changed model", bench.text), bench.text
        assert "…" not in bench.text or "correlation" in steps[number - 1].views, bench.text
        assert len(bench.text.split("\n\n", 1)[1].split("\n")) > 10
        bench.press("]")
    assert "That was the last step" in bench.text


@pytest.mark.parametrize("name", BUNDLED)
def test_no_result_is_typed_into_a_sentence(name):
    for step in read_lesson(name).steps:
        assert not re.search(r"\d\.\d", re.sub(r"\{.*?\}", "", step.text)), step.text


def test_what_the_lessons_claim_of_real_data():
    """The figures are R's."""
    slope, tallied, error, tallied_error = figures(
        "least-squares",
        6,
        "estimate[parent]",
        "2.estimate[parent]",
        "std.error[parent]",
        "2.std.error[parent]",
    )
    assert slope == tallied == pytest.approx(0.646291, abs=1e-6)
    assert tallied_error > 2 * error
    assert figures("adjustment", 3, "estimate[Agriculture]") == [pytest.approx(0.19420, abs=1e-5)]
    assert figures("adjustment", 4, "estimate[Agriculture]") == [pytest.approx(-0.17211, abs=1e-5)]
    assert (
        figures("interactions", 1, "estimate[bill_dep]")
        < [0]
        < figures("interactions", 2, "estimate[bill_dep]")
    )
    assert figures("residuals", 1, *(f"{n}.r.squared" for n in "1234")) == pytest.approx(
        [2 / 3] * 4, abs=1e-3
    )
    assert figures("rescaling", 5, "estimate[scale(wt)]", "value[cor(mpg, wt)]") == pytest.approx(
        [-0.867659] * 2
    )
    assert figures("dummies", 5, "estimate[sprayC]") == [pytest.approx(25 / 12)]
    with_log, without = figures("rescaling", 6, "r.squared", "2.r.squared")
    assert with_log > without


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_what_the_simulations_claim_holds_in_any_draw(seed):
    gaps = "2.estimate[grouptreated]", "estimate[grouptreated]"
    for number, truths in {6: [2, 2], 7: [3, 0], 8: [0, 2], 9: [2.5, -1.5]}.items():
        assert figures("interactions", number, *gaps, seed=seed) == pytest.approx(truths, abs=0.7)
    assert figures("adjustment", 5, "estimate[x]", seed=seed) > [1]
    assert figures("adjustment", 6, "estimate[x]", seed=seed) == [pytest.approx(-1, abs=0.3)]


def test_about_95_in_100_intervals_cover_the_truth():
    assert 91 <= figures("uncertainty", 6, "covered")[0] < 100
    assert (
        460 <= figures("uncertainty", 6, "covered", seed=500)[0] <= 488
    )  # three binomial sd either side of 475


def test_the_guess_traces_its_way_to_the_least_squared_error(app):
    bench = app(lesson="least-squares")
    bench.press("]]")
    errors = [float(re.search(r"Squared error ([\d.]+)", bench.press("+"))[1]) for _ in range(10)]
    assert errors.index(min(errors)) not in (0, 9)
    assert min(errors) == pytest.approx(927 * 2.517941**2, rel=0.01)  # (n - 1)·var(child)


def test_a_teacher_can_change_the_model_leave_and_go_on(app):
    bench = app(lesson="reading-a-fit")
    text = bench.press("f\x15sqrt(dist) ~ speed\r")
    assert all(part in text for part in ("3.93 more feet", "your changed model", "sqrt(dist) against speed"))
    assert "Residuals vs fitted" in bench.press("L")
    assert "step 1 of" in bench.press("L")
    assert bench.state.formula == "dist ~ speed"
    assert "step 2 of" in bench.press("4]")
    assert "step 2 of" in app(saved=resume()[0]).text


def test_a_simulation_redraws_and_follows_its_knob(app):
    bench = app(lesson="regression-to-the-mean")
    first = bench.press("]]")
    assert bench.press("d") != first
    assert bench.press("u") == first
    assert "child = 0.7·parent" in bench.press("++")
    assert "child = -0.3·parent" in bench.press("\r-0.3\r")
    assert "Truth: y = 1 + 2.5·x" in app("sim:line", "y ~ x").press("+")


def test_pins_become_a_lesson_that_plays(app, tmp_path):
    (tmp_path / 'a "b".csv').write_text("y,x {1}\n1,1\n2,2\n4,3\n3,4\n9,5\n")
    bench = app('a "b".csv', "y ~ `x {1}`", where="y > 0")
    bench.press("nxpxF\x15\rpelesson\r\r\r")
    last = read_lesson("lesson.toml").steps[-1]
    assert [(each.where, each.excluded) for each in (last.state, *last.others)] == [
        ("y > 0", {5}),
        ("", set()),
    ]
    assert "On 4 rows, this model explains 64% of" in bench.press("olesson.toml\r")  # r = 4/5


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ('formula = "dist ~ sped"', "no column named 'sped'"),
        ("formula = \"dist ~ __import__('os')\"", "no function named"),
        ("formula = 3", "'formula' must be text"),
        ('veiw = "fit"', "Did you mean 'view'?"),
        ('view = "fits"', "Did you mean 'fit'?"),
        ('data = "absent.csv"', "no file or dataset"),
        ('knob = "slope"', "no simulation"),
        ('also = [{ formula = "dist ~" }]', "Nothing stands after"),
        ('text = "{estimate[weight]}"', "no coefficient named 'weight'"),
        ('text = "{0.__class__}"', "names nothing"),
        ('text = "{value[open(1)]}"', "no function named 'open'"),
    ],
)
def test_a_faulty_lesson_names_its_step(app, tmp_path, step, message):
    text = "" if step.startswith("text") else 'text = "Two."'
    opening = 'version = 1\ndata = "cars"\nformula = "dist ~ speed"\n[[step]]\ntext = "One."\n'
    (tmp_path / "mine.toml").write_text(f"{opening}[[step]]\n{text}\n{step}\n")
    with pytest.raises(UserError, match=rf"(?s)mine\.toml, step 2: .*{re.escape(message)}"):
        handout("mine.toml")
    assert "step 2" in app(lesson="mine.toml").app.fault.message


@pytest.mark.parametrize(
    ("text", "message"),
    [("version = 2", "version 1"), ("= oops", "not valid TOML"), ("version = 1", "no steps")],
)
def test_a_file_that_is_no_lesson_is_refused(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UserError, match=message):
        read_lesson("mine.toml")


def test_the_list_and_the_handout_print(capsys):
    assert {path.stem for path in Path(files.__file__).parent.glob("*.toml")} == {*BUNDLED}
    assert main(["lesson"]) == main(["datasets"]) == main(["lesson", "reading-a-fit"]) == 0
    text = capsys.readouterr().out
    assert all(part in text for part in (*BUNDLED, "Galton (1886)", "Step 9", "expects 65 feet"))
    assert max(map(len, text.split("\n"))) <= 80

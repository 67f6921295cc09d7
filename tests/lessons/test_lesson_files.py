"""Lesson files and handouts, and what the bundled lessons claim."""

import random
import re
import shlex
from pathlib import Path

import pytest
import tomli_w

import regtui
from regtui.cli import main
from regtui.data.origin import Origin
from regtui.errors import UserError
from regtui.lessons import files
from regtui.lessons.files import BUNDLED, STEP_KEYS, lesson_text, read_lesson
from regtui.lessons.markup import paragraphs
from regtui.lessons.playing import exhibit, handout, said
from regtui.lessons.sentences import written
from regtui.render.lines import Viewport, to_string
from regtui.render.terminal.text import render
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.views.blocks import Prose
from regtui.views.pictures import Curve, Mark, Picture
from regtui.views.registry import VIEWS

OPENING = 'version = 2\ndata = "cars"\nformula = "dist ~ speed"\n[[step]]\ntext = "One."\n'
DECIMAL = r"-?\d+\.\d+"
RELEASED = Path(__file__).parents[1] / "session" / "released"


@pytest.fixture
def lesson(tmp_path):
    def write(text):
        (tmp_path / "mine.toml").write_text(text)
        return str(tmp_path / "mine.toml")

    return write


def figures(name, number, *placeholders, seed=None):
    slide = read_lesson(name).seeded(seed).steps[number - 1].revealed
    models = list(map(Workspace().analyse, [slide.state, *slide.others, *slide.cited]))
    return [float(written(models, slide, f"{{{each}:9}}")) for each in placeholders]


def words(blocks):
    return "\n".join(block.text for block in blocks if isinstance(block, Prose))


@pytest.mark.parametrize("name", BUNDLED)
def test_every_bundled_step_asks_and_neither_names_a_key_nor_types_a_result(name):
    for step in read_lesson(name).steps:
        typed = re.sub(r"\{.*?\}", "", f"{step.text} {step.ask} {step.answer} {step.invitation}")
        assert step.ask and step.answer
        assert not re.search(r"\d\.\d|\b([Pp]ress|key|[Tt]ab)\b", typed), typed


@pytest.mark.parametrize("name", BUNDLED)
def test_no_later_step_of_a_sheet_prints_the_figure_that_a_question_asks_for(name):
    printed = [block for block in handout(name) if not isinstance(block, Picture)]
    pages = re.split(r"(?m)^Step \d+$", to_string(render(printed, Viewport(80, 24))))[1:]
    numbers = [[float(each) for each in re.findall(DECIMAL, page)] for page in pages]
    workspace = Workspace()
    for place, step in enumerate(read_lesson(name).steps):
        answer = " ".join(paragraph.text for paragraph in said(workspace, step, "answer"))
        for asked in re.findall(DECIMAL, answer)[:1]:
            decimals = len(asked.partition(".")[2])
            shown = [float(asked) in [round(each, decimals) for each in page] for page in numbers]
            assert any(shown[: place + 1]) or not any(shown), answer
    assert len(pages) == place + 1


def test_what_the_lessons_claim_of_real_data():
    """The figures are R's, and fixest's."""
    slope, error = "estimate[parent]", "std.error[parent]"
    assert figures("least-squares", 6, slope, f"2.{slope}", f"3.{slope}") == pytest.approx(
        [0.646291] * 3, abs=1e-6
    )
    plain, weighted, counted = figures("least-squares", 6, error, f"2.{error}", f"3.{error}")
    assert weighted > 2 * plain and counted == pytest.approx(plain)
    assert figures("adjustment", 3, "estimate[Agriculture]") == [pytest.approx(-0.17211, abs=1e-5)]
    assert (
        figures("interactions", 1, "estimate[bill_dep]")
        < [0]
        < figures("interactions", 2, "estimate[bill_dep]")
    )
    assert figures("residuals", 1, *(f"{n}.r.squared" for n in "1234")) == pytest.approx(
        [2 / 3] * 4, abs=1e-3
    )
    assert figures("rescaling", 5, "estimate[scale(wt)]") == pytest.approx([-0.867659])
    assert figures("dummies", 5, "estimate[sprayC]") == [pytest.approx(25 / 12)]
    without, with_log = figures("rescaling", 6, "r.squared", "2.r.squared")
    assert with_log > without
    income = (f"{n}.estimate[log(gdpPercap)]" for n in "123")
    assert figures("fixed-effects", 5, *income) == pytest.approx([8.405, 9.769, 1.450], abs=1e-3)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_what_the_simulations_claim_holds_for_any_student(seed):
    gaps = "2.estimate[grouptreated]", "estimate[grouptreated]"
    for number, truths in {6: [2, 2], 7: [3, 0], 8: [0, 2], 9: [2.5, -1.5]}.items():
        assert figures("interactions", number, *gaps, seed=seed) == pytest.approx(truths, abs=0.9)
    assert figures("adjustment", 5, "estimate[x]", seed=seed) > [1]
    assert figures("adjustment", 6, "estimate[x]", seed=seed) == [pytest.approx(-1, abs=0.3)]
    assert figures("fixed-effects", 1, "estimate[price]", seed=seed) > [1]
    within = figures("fixed-effects", 2, "estimate[price]", seed=seed)
    assert within < [-2] and figures("fixed-effects", 3, "estimate[price_gap]", seed=seed) == pytest.approx(
        within
    )
    fitted, held_out = (
        figures("overfitting", 4, f"3.{of}", f"11.{of}", seed=seed) for of in ("rmse", "held.out")
    )
    assert fitted[1] < fitted[0] and held_out[1] > held_out[0]


def test_compared_panels_share_axes_and_have_their_own_titles():
    for step in read_lesson("residuals").steps[1:3]:
        cells = exhibit(Workspace(), step.slide)[0].cells
        assert len({cell.title for cell in cells}) == 4
        assert len({(cell.x.reach, cell.y.reach) for cell in cells}) == 1 and cells[0].x.reach
    in_other_units = exhibit(Workspace(), read_lesson("rescaling").steps[3].revealed)[-1].cells
    assert in_other_units[0].y.reach is None


def test_the_raw_gap_is_drawn_with_the_question_and_the_adjusted_one_with_the_answer():
    step = read_lesson("interactions").steps[6]
    for slide, roles in (step.slide, ["pooled"]), (step.revealed, ["fit", "fit", "pooled"]):
        (chart,) = exhibit(Workspace(), slide)
        assert [curve.role for curve in chart.layers_of(Curve)] == roles
        assert [mark.role for mark in chart.layers_of(Mark)].count("mean") == 2


def test_a_model_with_absorbed_effects_is_given_no_intercept():
    (table,) = exhibit(Workspace(), read_lesson("fixed-effects").steps[4].slide)
    assert str(table.columns["intercept"][1]) == "nan"


def test_the_students_sheet_has_questions_and_nothing_that_answers_them():
    sheet, marked = (
        to_string(render(handout("least-squares", answers), Viewport())) for answers in (False, True)
    )
    assert sheet.count("\nQ: ") == marked.count("\nQ: ") == marked.count("\nA: ") == 8
    for answer in ("\nA: ", "Best:", "tallied, as counts", "68.1"):
        assert answer in marked
        assert answer not in sheet
    assert "Pick up a point" not in marked
    assert "Truth" not in words(handout("fixed-effects")) and "Truth" in words(handout("fixed-effects", True))


def test_a_seed_gives_each_student_data_and_the_command_that_opens_it(lesson, capsys):
    steps = '[[step]]\nask = "Slope?"\nanswer = "{estimate[x]:6}"\n'
    name = lesson(
        f'version = 2\ndata = "sim:line,n=30"\nformula = "y ~ x"\n{steps}{steps}data = "sim:line,seed=2"'
    )
    sheets = [words(handout(name, True, seed)) for seed in (7, 7, 8, 2**32 - 1)]
    assert sheets[0] == sheets[1]
    answers = [re.findall("A: (.*)", sheet) for sheet in sheets]
    assert answers[0][0] != answers[2][0] and answers[0][0] != answers[0][1]
    command = shlex.split(re.search("regtui .*", sheets[0])[0])
    assert command[1] == "sim:line,seed=7,n=30"
    main(["tidy", *command[1:], "--format", "csv"])
    slope = capsys.readouterr().out.splitlines()[2].split(",")[1]
    assert float(slope) == pytest.approx(float(answers[0][0]), rel=1e-5)


def test_the_list_and_the_handout_print(capsys):
    assert {path.stem for path in Path(files.__file__).parent.glob("*.toml")} == {*BUNDLED}
    assert main(["lesson"]) == main(["datasets"]) == main(["lesson", "reading-a-fit"]) == 0
    text = capsys.readouterr().out
    assert all(part in text for part in (*BUNDLED, "Galton (1886)", "Step 9", "expects 65 feet"))
    assert max(map(len, text.split("\n"))) <= 80 and "\nA: " not in text
    assert main(["lesson", "fixed-effects", "--answers", "--seed", "5"]) == 0
    assert re.search("(?s)sim:panel,seed=5 .*\nA: ", capsys.readouterr().out)


def test_markdown_has_paragraphs_lists_and_emphasis_but_no_links_or_html():
    text = "One *two*\nthree.\n\n- a\n  1. b\n  2. `c`\n\n[x](http://e.org) <b>y</b> &amp; {{z}}"
    found = paragraphs(text, lambda placeholder: placeholder[0])
    assert [(each.depth, each.marker, each.text) for each in found] == [
        (0, "", "One two three."),
        (1, "•", "a"),
        (2, "1.", "b"),
        (2, "2.", "c"),
        (0, "", "[x](http://e.org) <b>y</b> &amp; {z}"),
    ]
    assert [run.text for run in found[0].runs if "em" in run.marks] == ["two"]


def test_what_comes_from_the_data_is_never_markup():
    name = "*a* `b`\n\n- [c](d) {e}"
    (only,) = paragraphs("It is {value[2 * x * y]} or {top.row}.", lambda placeholder: name)
    assert only.text == f"It is {name} or {name}." and not any(run.marks for run in only.runs)


def test_version_1_opens_whole_and_its_text_is_plain(lesson):
    last = read_lesson(str(RELEASED / "from-pins.toml")).steps[-1].slide
    assert [(each.se, each.excluded, each.where) for each in last.others[-2:]] == [
        ("classical", set(), "year==2002"),
        ("HC1", {11}, "year==2002"),
    ]
    assert "On 141 rows" in words(handout(str(RELEASED / "from-pins.toml")))
    old = OPENING.replace("= 2", "= 1") + '[[step]]\ntext = """a*b*c\n- d"""\nview = "guess"\nsep = ""\n'
    old += '[[step]]\ndata = "sim:line,seed=30"\nformula = "y ~ x"\n'
    old += 'view = "coverage"\ntext = "{samples} samples"'
    assert re.search(r"(?s)a\*b\*c - d.*slope 3\.93.*30 samples", words(handout(lesson(old))))
    with pytest.raises(UserError, match="'ask' belongs to version 2"):
        read_lesson(lesson(old + '\nask = "Why?"'))


def test_version_1_has_an_interval_for_each_seed_and_a_guess_that_rises_to_the_best_slope(lesson):
    old = 'version = 1\ndata = "sim:line,seed=30"\nformula = "y ~ x"\n'
    old += '[[step]]\nview = "coverage"\nlevel = 0.5\ntext = "{covered} of {samples}"\n'
    old += '[[step]]\nview = "guess"\ndata = "mtcars"\nformula = "mpg ~ wt"\ntext = "Tilt it."'
    fits = [regtui.lm("y ~ x", f"sim:line,seed={seed}", level=0.5).tidy().iloc[1] for seed in range(1, 31)]
    covered = sum(fit["conf.low"] <= 2 <= fit["conf.high"] for fit in fits)
    assert f"\n{covered} of 30\n" in words(handout(lesson(old)))
    first = words(exhibit(Workspace(), read_lesson(lesson(old)).steps[1].slide))
    height, slope = map(float, re.search(r"height (\S+), slope (\S+);", first).groups())
    assert height == 20.09 and slope < -5.344  # the mean of mpg, and R's slope


def test_a_lesson_made_from_pins_keeps_every_setting(lesson, tmp_path):
    (tmp_path / "d.csv").write_text("note\nfirm;year;y;x;n\n" + "".join(
        f"{firm};{year};{year * year % 7};{year % 3};{year}\n" for firm in "ab" for year in range(1, 9)
    ))  # fmt: skip
    origin = Origin(str(tmp_path / "d.csv"), sep=";", skip=1, max_rows=15, na=("-99",))
    named = (("a = b", "x * 2"), ("z", "`a = b` + 1"))
    pins = [
        State(origin, "y ~ lag(z)", let=named, time="year", unit="firm", level=0.9, label="Lagged"),
        State(Origin("tally:galton"), "child ~ parent", counts="count", excluded=frozenset({2, 3})),
        State(Origin("mtcars"), "mpg ~ wt", each="am", by="cyl", contrast="wt = 0"),
        State(Origin("anscombe", stack=("y1", "y2")), "value ~ name"),
    ]
    name = lesson(lesson_text(pins))
    *single, together = (step.slide for step in read_lesson(name).steps)
    assert [slide.state for slide in single] == pins
    assert [together.state, *together.others] == [pins[0], pins[1], pins[3]]
    assert "Step 5" in words(handout(name))


def test_data_is_found_beside_the_lesson(lesson, tmp_path):
    (tmp_path / "parts").mkdir()
    for part in "12":
        (tmp_path / "parts" / f"{part}.csv").write_text("y,x\n1,1\n2,3\n4,4\n")
    for data in ("parts", "parts/*.csv"):
        text = f'version = 2\ndata = "{data}"\nformula = "y ~ u"\n'
        text += 'let = { u = "x" }\n[[step]]\ntext = "{nobs} rows"'
        assert "6 rows" in words(handout(lesson(text)))


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ('formula = "dist ~ sped"', "no column named 'sped'"),
        ("formula = \"dist ~ __import__('os')\"", "no function named"),
        ("formula = 3", "'formula' must be text"),
        ('veiw = "fit"', "Did you mean 'view'?"),
        ('view = "fits"', "Did you mean 'fit'?"),
        ('view = "scater"', "Did you mean 'scatter'?"),
        ('data = "absent.csv"', "no file or dataset"),
        ('view = "t"\nformula = "dist ~ 1 | speed"', "a model with a coefficient"),
        ('knob = "slope"', "no simulation"),
        ("level = 95", "give 0.95"),
        ("draws = 5", "go with the views"),
        ('view = "fit"\ndraws = 99999', "from 0 to 20,000"),
        ('answer = "Yes."', "no question"),
        ('reveal = { view = "fit" }', "goes with an answer"),
        ('ask = "?"\nanswer = "{sgma}"', "Did you mean 'sigma'?"),
        ('also = [{ formula = "dist ~" }]', "Nothing stands after"),
        ('try = "{draws.p}"', "needs draws"),
        ('text = "{estimate[weight]}"', "no coefficient named 'weight'"),
        ('text = "{0.__class__}"', "names nothing"),
        ('text = "{value[open(1)]}"', "no function named 'open'"),
    ],
)
def test_a_faulty_lesson_names_its_step(lesson, step, message):
    text = "" if step.startswith("text") else 'text = "Two."'
    with pytest.raises(UserError) as raised:
        handout(lesson(f"{OPENING}[[step]]\n{text}\n{step}\n"))
    assert raised.value.message.startswith("mine.toml, step 2: ")
    assert message in f"{raised.value.message} {raised.value.hint}"


@pytest.mark.parametrize(
    ("text", "message"),
    [("version = 3", "version 1 or 2"), ("= oops", "not valid TOML"), ("version = 1", "no steps")],
)
def test_a_file_that_is_no_lesson_is_refused(lesson, text, message):
    with pytest.raises(UserError, match=message):
        read_lesson(lesson(text))


ODD = [
    "",
    "x",
    "wt",
    "1",
    0,
    -1,
    3,
    10**12,
    0.5,
    float("nan"),
    True,
    False,
    [],
    ["wt"],
    [2],
    {},
    {"wt": 3},
    [{}],
]
MODELS = [
    ("mtcars", "mpg ~ wt"), ("mtcars", "mpg ~ 1"), ("mtcars", "mpg ~ 0"), ("mtcars", "mpg ~ factor(cyl)"),
    ("mtcars", "mpg ~ wt | cyl"), ("mtcars", "mpg ~ 1 | cyl"), ("mtcars", "I(0 * mpg) ~ wt"), ("mtcars", ""),
    ("mtcars", "log(mpg) ~ poly(wt, 2) * am"), ("sim:line", "y ~ x"), ("sim:trial", "y ~ group"),
    ("sim:line", "x ~ I(2 * x + 0 * y)"), ("mtcars", "mpg ~ I(0 * wt)"),
    ("sim:panel", "sales ~ price | shop"),
]  # fmt: skip
PIECES = [
    "word ", "*", "`", "\n", "\n\n", "- ", "1. ", "```", "# ", "{", "}", "\\", "\x1b[2J", "\ue000", "    ",
    "{nobs}", "{top.row}", "{fitted}", "{critical}", "{covered}", "{draws.sd}",
    "{held.out:%}", "{value[wt]}", "{term[wt]}",
]  # fmt: skip


def random_lesson(rng):
    data, formula = rng.choice(MODELS)
    teaching = [name for name, view in VIEWS.items() if view.kind == "teaching"]
    step = {
        "view": rng.sample(rng.choice([teaching, [*teaching, *VIEWS], ["fit", "fit"]]), rng.randint(1, 2))
    }
    for key in rng.choice([["text"], ["ask", "answer"]]):
        step[key] = "".join(rng.choices(PIECES, k=rng.randint(1, 4)))
    step |= rng.choice([{}, {}, {"draws": 3}, {"shuffle": True}, {"also": [{"formula": formula}] * 3}])
    step |= {key: rng.choice(ODD) for key in rng.sample(list(STEP_KEYS), rng.randint(0, 1))}
    return tomli_w.dumps(
        {"version": rng.choice([1, 2, 2, 2]), "data": data, "formula": formula, "step": [step]}
    )


def test_a_random_lesson_prints_as_plain_text_or_is_refused_clearly(lesson):
    printed = 0
    for seed in range(200):
        try:
            text = to_string(render(handout(lesson(random_lesson(random.Random(seed))), True), Viewport()))
        except UserError:
            continue
        printed += 1
        assert "\x1b" not in text, seed
    assert printed > 10


def test_a_lesson_keeps_a_level_that_could_not_be_typed_so(tmp_path):
    path = tmp_path / "narrow.toml"
    step = {"text": "A", "data": "cars", "formula": "dist ~ speed", "level": 0.05}
    path.write_text(tomli_w.dumps({"version": 1, "title": "T", "step": [step]}))
    assert read_lesson(str(path)).steps[0].slide.state.level == 0.05

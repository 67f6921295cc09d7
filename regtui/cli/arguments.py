"""Which arguments each command takes, and the examples in its help."""

import argparse
from collections.abc import Callable
from typing import Any

from regtui.data.budget import parse_size
from regtui.errors import UserError
from regtui.session import settings
from regtui.session.settings import Setting, named, whole_number
from regtui.views.registry import CHARTS, VIEWS

Arguments = dict[str, dict[str, Any]]  # for each name, the keywords of argparse's `add_argument`

OPEN = "open"
PURPOSES = {name: view.purpose for name, view in VIEWS.items() if view.kind in ("table", "check")} | {
    "plot": "a chart, as text or SVG, or its numbers",
    "datasets": "list the bundled datasets",
    "lesson": "list the lessons, or play one",
    "completion": "print a shell's completion script",
}
READABLE = ("text", "markdown", "html", "latex")
TABULAR = (*READABLE, "csv", "json", "docx")
FORMATS = {"plot": (*READABLE, "svg", "csv", "json"), "code": READABLE, "words": (*READABLE, "docx")}
WITHOUT_MODEL = ("describe", "clean")
BY_GROUP = (OPEN, "plot", "code", *(name for name, view in VIEWS.items() if view.grouped))

EXAMPLES = {
    OPEN: [
        "regtui gapminder",
        'regtui sales.csv "log(revenue) ~ price * region" --where "year >= 2020"',
        'cat sales.csv | regtui tidy - "revenue ~ price" --se HC3 --format csv',
        "regtui sales.csv --resume",
        "regtui lesson least-squares",
    ],
    "contrast": ['regtui contrast insectsprays "count ~ spray" "sprayB = sprayF"'],
    "predict": ['regtui predict cars "dist ~ speed" --at speed=21 --interval prediction'],
    "compare": [
        'regtui compare mtcars "mpg ~ wt" "mpg ~ wt + hp" --output table.docx',
        "regtui compare paper.regtui --output table.tex",
    ],
    "plot": ['regtui plot penguins "body_mass ~ flipper_len * species" --kind fit'],
    "means": ['regtui means penguins "body_mass ~ species * sex" species --by sex'],
    "slopes": ['regtui slopes penguins "body_mass ~ flipper_len * species"'],
    "effects": ['regtui effects gapminder "lifeExp ~ log(gdpPercap) | country + year"'],
    "step": ['regtui step swiss "Fertility ~ ." --criterion BIC'],
    "report": ['regtui report mtcars "mpg ~ wt + hp" --output report.html'],
    "code": ['regtui code mtcars "mpg ~ wt + hp" --se HC3 --lang python > model.py'],
    "describe": ["regtui describe penguins"],
    "clean": ["regtui clean export.xlsx --na -999 > plain.csv"],
    "datasets": ["regtui datasets"],
    "lesson": ["regtui lesson dummies", "regtui lesson dummies --answers > handout.txt"],
    "completion": ['eval "$(regtui completion bash)"'],
}


def _option(help: str, metavar: str | None = None, **more: Any) -> dict[str, Any]:
    if metavar:
        more["metavar"] = metavar
    return {"help": help, **more}


def _switch(help: str) -> dict[str, Any]:
    return {"help": help, "action": "store_true"}


def _checked(read: Callable[[str], Any]) -> Callable[[str], Any]:
    """For argparse, which reports its own kind of error as a wrong call."""

    def convert(text: str) -> Any:
        try:
            return read(text)
        except UserError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


def _of_settings(*chosen: Setting) -> Arguments:
    """Each use of one of these is added to `call.settings`, as (option, text)."""
    return {f"--{setting.option}": _of_setting(setting) for setting in chosen}


def _of_setting(setting: Setting) -> dict[str, Any]:
    def use(text: str) -> tuple[str, str]:
        setting.read(text)
        return setting.option, text

    if not setting.metavar:
        return _option(setting.help, dest="settings", action="append_const", const=(setting.option, ""))
    return _option(setting.help, setting.metavar, dest="settings", action="append", type=_checked(use))


def _folds(text: str) -> int | str:
    return whole_number(2)(text) if text.lstrip("-").isdecimal() else text


RESOURCES = {
    "--memory": _option("the most to keep of the rows, such as 2GB", "SIZE", type=_checked(parse_size)),
    "--scheduler": _option("run on the Dask cluster at this address", "ADDRESS"),
}
# The arguments behind each of a view's `flags`. Each sets the field of Options that has its name.
FLAGS: dict[str, Arguments] = {
    "type": {
        "--type": _option("1 is sequential, 2 marginal, 3 after all other terms", type=int, choices=(1, 2, 3))
    },
    "x": {
        "column": _option("which predictor (default: each)", "COLUMN", nargs="?"),
        "--x": _option("the same", "COLUMN"),
    },
    "pairs": {"--pairs": _switch("only the pairwise differences")},
    "means": {
        "--by": _option("within each level of this factor", "COLUMN", dest="by_factor"),
        "--adjust": _option(
            "for many comparisons (default: holm)", choices=("holm", "tukey"), type=str.lower
        ),
        "--average": _option("over other factors (default: equal)", choices=("equal", "proportional")),
        "--versus": _option("compare each level with this control", "LEVEL"),
    },
    "hypotheses": {"hypotheses": _option("several are also tested jointly", "HYPOTHESIS", nargs="+")},
    "at": {
        "--at": _option(
            "a predictor's value; repeat for more", "NAME=VALUE", type=_checked(named), action="append"
        )
    },
    "new": {"--new": _option("a table of new rows", "FILE")},
    "interval": {"--interval": _option("for the mean, or one new row", choices=("confidence", "prediction"))},
    "unseen": {"--unseen": _option("for a level that the fit has not seen", choices=("error", "missing"))},
    "folds": {"--folds": _option("how many (default: 10), or a column", "N|COLUMN", type=_checked(_folds))},
    "criterion": {"--criterion": _option("(default: AIC)", choices=("AIC", "BIC"), type=str.upper)},
    "others": {"others": _option("more models", "FORMULA", nargs="*")},
    "terms": _of_settings(*settings.TERMS),
    "table": {"--labels": _option("one for each model", "LABEL", nargs="+"), **_of_settings(*settings.TABLE)},
    "lang": {"--lang": _option("the script's language", choices=("r", "python"), type=str.lower)},
}
PLOT = {
    "--kind": _option(f"{', '.join(CHARTS)} (default: fit)", "KIND", choices=CHARTS),
    "--x": _option("the predictor to show", "COLUMN"),
    **_of_settings(settings.BY, *settings.TERMS),
    "--raw": _switch("the points as they are, not adjusted for other predictors"),
    "--segments": _switch("draw each residual on the fit chart"),
    "--means": _switch("draw each group's mean, and the pooled line"),
    "--bin-width": _option("of a histogram", "WIDTH", type=_checked(settings.positive_number)),
    "--height": _option("in lines", "N", type=_checked(whole_number(5, 2000))),
}
LESSON = {
    "name": _option("a lesson's name, or the path of a lesson file", "NAME", nargs="?"),
    "--answers": _switch("print the answers too"),
    "--seed": _option("this student's own simulated data", "N", type=_checked(whole_number(0, 2**32 - 1))),
}


def formats_of(command: str) -> tuple[str, ...]:
    return FORMATS.get(command, TABULAR)


def arguments_of(command: str, saved: bool = False) -> Arguments:
    sections = sections_of(command, saved).values()
    return {name: keywords for arguments in sections for name, keywords in arguments.items()}


def sections_of(command: str, saved: bool) -> dict[str, Arguments]:
    """Under the headings of its help. If the data is a `saved` analysis, it stands for the formula too."""
    if command == "completion":
        return {"arguments": {"shell": _option("which shell", "SHELL", choices=("bash", "zsh", "tcsh"))}}
    formats = formats_of(command)
    output = {
        "--format": _option(", ".join(formats), "FORMAT", choices=formats),
        "--output": _option("write to this file, in the format of its name", "FILE"),
        "--width": _option("in characters", "N", type=_checked(whole_number(20, 2000))),
        "--ascii": _switch("write only ASCII"),
    }
    if command == "datasets":
        return {"output": output}
    if command == "lesson":
        return {"arguments": LESSON, "output": output}

    own = {"data": _option("a file, folder, saved analysis or bundled dataset; - is standard input", "DATA")}
    model = []
    if command not in WITHOUT_MODEL:
        model = [*settings.MODEL, settings.EACH] if command in BY_GROUP else [*settings.MODEL]
        if not saved:
            own["formula"] = _option('such as "y ~ x + g"', "FORMULA")
    if command in (OPEN, "plot") and not saved:
        own["formula"]["nargs"] = "?"
    if command == OPEN:
        own["data"]["nargs"] = "?"
        own["--resume"] = _switch("return to the last session, or to the last on DATA")
        own |= _of_settings(settings.BY)
    elif command == "plot":
        own |= PLOT
    else:
        for flag in VIEWS[command].flags:
            own |= FLAGS[flag]
    return {
        "arguments": own,
        "the rows and the model": _of_settings(*settings.ROWS, *model),
        "reading the data": _of_settings(*settings.READER) | RESOURCES,
        "output": output,
    }

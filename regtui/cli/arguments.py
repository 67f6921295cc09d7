"""The grammar of the command line, and its help."""

import argparse
import os
import textwrap
from difflib import get_close_matches
from typing import Any

from regtui import __version__
from regtui.data.datasets import DATASETS
from regtui.errors import UserError
from regtui.model.inference.error_kind import read_error_kind
from regtui.views.registry import CHARTS, VIEWS

OPEN = "open"
PURPOSES = {name: view.purpose for name, view in VIEWS.items() if view.kind in ("table", "check")} | {
    "plot": "a chart, as text or SVG",
    "datasets": "list the bundled datasets",
    "lesson": "list the lessons, or play one",
    "completion": "print a shell's completion script",
}
READABLE = ("text", "markdown", "html", "latex")
FORMATS = {"plot": (*READABLE, "svg"), "code": READABLE, "words": READABLE}  # the rest have a table

EXAMPLES = {
    OPEN: [
        "regtui gapminder",
        'regtui sales.csv "log(revenue) ~ price * region" --where "year >= 2020"',
        'cat sales.csv | regtui tidy - "revenue ~ price" --se HC3 --format csv',
        "regtui lesson least-squares",
    ],
    "contrast": ['regtui contrast insectsprays "count ~ spray" "sprayB = sprayF"'],
    "predict": ['regtui predict cars "dist ~ speed" --at speed=21 --interval prediction'],
    "compare": ['regtui compare mtcars "mpg ~ wt" "mpg ~ wt + hp" --format latex'],
    "plot": ['regtui plot penguins "body_mass ~ flipper_len * species" --kind fit'],
    "means": ['regtui means penguins "body_mass ~ species + sex" species'],
    "slopes": ['regtui slopes penguins "body_mass ~ flipper_len * species"'],
    "report": ['regtui report mtcars "mpg ~ wt + hp" > report.html'],
    "code": ['regtui code mtcars "mpg ~ wt + hp" --se HC3 --lang python > model.py'],
    "describe": ["regtui describe penguins"],
    "datasets": ["regtui datasets"],
    "lesson": ["regtui lesson dummies", "regtui lesson dummies > handout.txt"],
    "completion": ['eval "$(regtui completion bash)"'],
}


def _error_kind(text: str) -> str:
    try:
        read_error_kind(text)
    except UserError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return text


def _checked(convert: Any, valid: Any, wanted: str) -> Any:
    def read(text: str) -> Any:
        try:
            if valid(value := convert(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"{text!r} is not {wanted}")

    return read


def _option(help: str, metavar: str | None = None, **more: Any) -> dict[str, Any]:
    return {"help": help, **({"metavar": metavar} if metavar else {}), **more}


def _size(least: int) -> Any:
    return _checked(int, lambda size: least <= size <= 2000, f"a size from {least} to 2000")


_ROWS = _checked(
    lambda text: frozenset(map(int, filter(str.strip, text.split(",")))),
    lambda rows: min(rows, default=1) > 0,
    "a list of row numbers from 1, such as 11,167",
)
_PAIR = _checked(
    lambda text: tuple(map(str.strip, text.split("=", 1))), lambda pair: len(pair) == 2, "NAME=VALUE"
)
_FILE = {"bash": "_shtab_compgen_files", "zsh": "_files", "tcsh": "f"}
_DATA = _FILE | {"bash": "_regtui_files_and_datasets"}

ROW_OPTIONS = {
    "--where": _option("use only the rows where this is true", "EXPR", default=""),
    "--drop-rows": _option("leave out these rows, counted from 1", "11,167", type=_ROWS, default=frozenset()),
}
MODEL_OPTIONS = {
    "--weights": _option("each row's precision", "EXPR", default=""),
    "--se": _option(
        "classical, HC0 to HC3, cluster:COLUMN or HAC:LAGS", "KIND", type=_error_kind, default="classical"
    ),
    "--level": _option(
        "confidence level (default 0.95)",
        "P",
        type=_checked(float, lambda p: 0 < p < 1, "between 0 and 1, such as 0.95"),
        default=0.95,
    ),
}
READER_OPTIONS = {
    "--sep": _option("field separator: a character, tab or space", "CHAR", default=""),
    "--decimal": _option("decimal mark: . or ,", "CHAR", default=""),
    "--encoding": _option("such as utf-8, cp1251 or shift_jis", "NAME", default=""),
    "--sheet": _option("a workbook's sheet, by name or number", "NAME", default=""),
}
LOOK_OPTIONS = {
    "--width": _option("in characters (default: the terminal's, or 80)", "N", type=_size(20)),
    "--ascii": _option("write only ASCII", action="store_true"),
}
BY = {"--by": _option("colour charts by this", "EXPR", default="")}
# For each field of a view's Options, the arguments that set it.
FLAGS: dict[str, dict[str, dict[str, Any]]] = {
    "type": {"--type": _option("1 is sequential, 2 marginal", type=int, choices=(1, 2), default=1)},
    "x": {
        "column": _option("which predictor (default: each)", "COLUMN", nargs="?", default=""),
        "--x": _option("the same", "COLUMN", default=""),
    },
    "pairs": {"--pairs": _option("only the pairwise differences", action="store_true")},
    "hypotheses": {"hypotheses": _option("several are also tested jointly", "HYPOTHESIS", nargs="+")},
    "at": {
        "--at": _option(
            "a predictor's value; repeat for more", "NAME=VALUE", type=_PAIR, action="append", default=[]
        )
    },
    "new": {"--new": _option("a table of new rows", "FILE")},
    "interval": {
        "--interval": _option(
            "for the mean, or for one new row", choices=("confidence", "prediction"), default=""
        )
    },
    "others": {"others": _option("more models", "FORMULA", nargs="*")},
    "title": {"--title": _option("a title for the table", "TEXT", default="")},
    "labels": {"--labels": _option("one for each model", "LABEL", nargs="+", default=[])},
    "lang": {
        "--lang": _option("the script's language", choices=("r", "python"), type=str.lower, default="r")
    },
}
PLOT = {
    "--kind": _option(f"{', '.join(CHARTS)} (default: fit)", "KIND", choices=CHARTS, default="fit"),
    "--x": _option("the predictor to show", "COLUMN", default=""),
    **BY,
    "--segments": _option("draw each residual on the fit chart", action="store_true"),
    "--height": _option("in lines", "N", type=_size(5)),
}


def arguments_of(command: str) -> dict[str, dict[str, Any]]:
    data = _option("a file, a bundled dataset, or - for standard input", "DATA")
    formula = _option('such as "y ~ x + g"', "FORMULA")
    formats = FORMATS.get(command, (*READABLE, "csv", "json"))
    output = {"--format": _option(", ".join(formats), "FORMAT", choices=formats)} | LOOK_OPTIONS
    optional = {"nargs": "?", "default": ""}
    if command == "completion":
        return {"shell": _option("which shell", choices=("bash", "zsh", "tcsh"))}
    if command in ("datasets", "lesson"):
        name = {"name": _option("a lesson's name, or the path of a lesson file", "NAME", **optional)}
        return (name if command == "lesson" else {}) | output
    if command == "describe":
        return {"data": data} | ROW_OPTIONS | READER_OPTIONS | output
    if command == OPEN:
        resume = {"--resume": _option("return to the last session", action="store_true")}
        own = {"data": data | optional, "formula": formula | optional} | resume | BY
    elif command == "plot":
        own = {"data": data, "formula": formula | optional} | PLOT
    else:
        own = {"data": data, "formula": formula} | {
            k: v for flag in VIEWS[command].flags for k, v in FLAGS[flag].items()
        }
    return own | ROW_OPTIONS | MODEL_OPTIONS | READER_OPTIONS | output


def fill(parser: argparse.ArgumentParser, command: str) -> argparse.ArgumentParser:
    for name, settings in arguments_of(command).items():
        action = parser.add_argument(name, **settings)
        if name in ("data", "--new", "name"):
            vars(action)["complete"] = _DATA if name == "data" else _FILE
    return parser


def parser_for(command: str) -> argparse.ArgumentParser:
    examples = EXAMPLES.get(command, [f'regtui {command} mtcars "mpg ~ wt + factor(cyl)"'])
    epilog = "examples:\n" + textwrap.indent("\n".join(examples), "  ")
    words = [name for name in arguments_of(command).items() if not name[0].startswith("-")]
    shapes = {"?": "[{}]", "+": "{}...", "*": "[{}...]", None: "{}"}
    usage = " ".join(
        [
            "%(prog)s",
            *(shapes[s.get("nargs")].format(s.get("metavar", "SHELL")) for _, s in words),
            "[options]",
        ]
    )
    if command == OPEN:
        listing = "\n".join(f"  {name:<12}{purpose}" for name, purpose in PURPOSES.items())
        description = f"Explore linear regressions. With no command, opens the app.\n\ncommands:\n{listing}"
        usage += "\n       %(prog)s COMMAND DATA FORMULA [options]    (see %(prog)s COMMAND --help)"
    else:
        description = PURPOSES[command][0].upper() + PURPOSES[command][1:] + "."
    parser = argparse.ArgumentParser(
        "regtui" if command == OPEN else f"regtui {command}", usage, description, epilog,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )  # fmt: skip
    if command == OPEN:
        parser.add_argument("--version", action="version", version=f"regtui {__version__}")
    return fill(parser, command)


def parse(argv: list[str]) -> argparse.Namespace:
    """The first word that is not an option or its value names the command, or else the data."""
    valued = {
        name for name, settings in arguments_of(OPEN).items() if name[0] == "-" and "action" not in settings
    }
    words = (
        i
        for i, word in enumerate(argv)
        if not word.startswith("--") and (i == 0 or argv[i - 1] not in valued)
    )
    first = next(words, None)
    if argv[:1] == ["help"] and not os.path.exists("help"):
        return parse([*argv[1:2], "--help"])
    command = argv[first] if first is not None and argv[first] in PURPOSES else OPEN
    parser = parser_for(command)
    call, extra = parser.parse_known_intermixed_args(
        [word for i, word in enumerate(argv) if command == OPEN or i != first]
    )
    if slip := _slip(command, getattr(call, "data", "")) or (extra and _surplus(command, extra[0])):
        parser.error(slip)
    if command == "predict" and bool(call.at) == bool(call.new):
        parser.error("give either --at NAME=VALUE or --new FILE")
    if command == OPEN and call.resume and call.data not in ("", "-"):
        parser.error("--resume takes no data: it returns to the last session")
    call.command = command
    return call


def _slip(command: str, data: str) -> str:
    """What went wrong, if what stands for the data is rather a formula or a misspelt command."""
    if data in DATASETS or os.path.exists(os.path.expanduser(data)):
        return ""
    if "~" in data[1:] and not os.path.dirname(data):
        return f"the data comes first, and then the formula {data!r}"
    close = get_close_matches(data, PURPOSES, n=1, cutoff=0.75) if command == OPEN and "." not in data else []
    return f"there is no command or file named {data!r}; did you mean {close[0]}?" if close else ""


def _surplus(command: str, word: str) -> str:
    known = arguments_of(command)
    if word.startswith("-"):
        close = get_close_matches(word.partition("=")[0], known, n=1)
        hint = f"did you mean {close[0]}?" if close else "see --help"
    else:
        hint = "put a formula in quotes" if "formula" in known else f"{command} takes no formula"
    return f"{word!r} was not expected; {hint}"


def completion_script(shell: str) -> str:
    import shtab

    parser = argparse.ArgumentParser("regtui")
    commands = parser.add_subparsers()
    for name, purpose in PURPOSES.items():
        fill(commands.add_parser(name, help=purpose), name)
    for name, settings in arguments_of(OPEN).items():
        if name.startswith("-"):
            parser.add_argument(name, **settings)
    script = shtab.complete(parser, shell)
    if shell != "bash":
        return script
    # The first word may be data instead of a command, which argparse has no way to say.
    return (
        f'{script}\n\n{_DATA["bash"]}() {{ compgen -f -W "{" ".join(DATASETS)}" -- "$1"; }}\n'
        f"_shtab_regtui_pos_0_COMPGEN={_DATA['bash']}"
    )

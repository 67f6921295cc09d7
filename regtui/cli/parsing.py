"""From the words of a call to its command and options, or to a message on what was wrong with it."""

import argparse
import os
import re
import textwrap
from collections import Counter
from difflib import get_close_matches
from typing import Any

from regtui import __version__
from regtui.cli.arguments import EXAMPLES, OPEN, PURPOSES, arguments_of, formats_of, sections_of
from regtui.data.datasets import DATASETS
from regtui.session.settings import OTHER_NAMES, SETTINGS
from regtui.session.stored import is_analysis

SCRIPT_SUFFIXES = {".r": "r", ".py": "python"}


class Invocation(argparse.Namespace):
    """An option that was not given, or that the command lacks, reads as its default here."""

    command = OPEN
    data = formula = name = format = output = ""
    settings: list[tuple[str, str]]
    width: int | None = None
    height: int | None = None
    seed: int | None = None
    memory: int | None = None
    scheduler: str | None = None
    ascii = resume = answers = False


class Once(argparse.Action):
    """argparse would let a second value replace the first without a word."""

    def __call__(self, parser: Any, call: argparse.Namespace, value: Any, option: str | None = None) -> None:
        if option and self.dest in vars(call):
            parser.error(_twice(option))
        setattr(call, self.dest, value)


def _twice(option: str) -> str:
    return f"{option} was given twice, and takes one value"


def fill(parser: argparse.ArgumentParser, command: str, saved: bool = False) -> list[argparse.Action]:
    actions = []
    for heading, arguments in sections_of(command, saved).items():
        section = parser.add_argument_group(heading)
        for name, keywords in arguments.items():
            actions.append(
                section.add_argument(name, **{"action": Once, "default": argparse.SUPPRESS, **keywords})
            )
    return actions


def parser_for(command: str, saved: bool) -> argparse.ArgumentParser:
    examples = EXAMPLES.get(command, [f'regtui {command} mtcars "mpg ~ wt + factor(cyl)"'])
    shapes = {"?": "[{}]", "+": "{}...", "*": "[{}...]", None: "{}"}
    words = [
        shapes[keywords.get("nargs")].format(keywords["metavar"])
        for name, keywords in arguments_of(command, saved).items()
        if not name.startswith("-")
    ]
    usage = " ".join(["%(prog)s", *words, "[options]"])
    if command == OPEN:
        listing = "\n".join(f"  {name:<12}{purpose}" for name, purpose in PURPOSES.items())
        description = f"Explore linear regressions. With no command, opens the app.\n\ncommands:\n{listing}"
        usage += "\n       %(prog)s COMMAND DATA FORMULA [options]    (see %(prog)s COMMAND --help)"
    else:
        description = PURPOSES[command][0].upper() + PURPOSES[command][1:] + "."
    parser = argparse.ArgumentParser(
        prog="regtui" if command == OPEN else f"regtui {command}",
        usage=usage,
        description=description,
        epilog="examples:\n" + textwrap.indent("\n".join(examples), "  "),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    if command == OPEN:
        parser.add_argument("--version", action="version", version=f"regtui {__version__}")
    fill(parser, command, saved)
    return parser


def parse(argv: list[str]) -> Invocation:
    """The first word that is not an option or its value names the command, or else the data."""
    if argv[:1] == ["help"] and not os.path.exists("help"):
        return parse([*argv[1:2], "--help"])
    argv, command = _with_negative_values_attached(argv), OPEN
    places = _plain_words(argv, OPEN)
    if places and argv[places[0]] in PURPOSES:
        command = argv.pop(places[0])
        places = _plain_words(argv, command)
    parser = parser_for(command, saved=bool(places) and is_analysis(argv[places[0]]))
    call = Invocation(command=command, settings=[])
    extra = parser.parse_known_intermixed_args(argv, call)[1]
    mistake = _not_data(command, call.data) or (extra and _surplus(call, extra[0])) or _clash(call)
    if mistake or (mistake := _take_format_from_name(call)):
        parser.error(mistake)
    return call


def _with_negative_values_attached(argv: list[str]) -> list[str]:
    """argparse takes `--na -999`, but would take the value in `--na -9.99e9` for an option."""
    words: list[str] = []
    for word in argv:
        if words[-1:] == ["--na"] and re.match(r"-[^-]", word):
            words[-1] = f"--na={word}"
        else:
            words.append(word)
    return words


def _plain_words(argv: list[str], command: str) -> list[int]:
    """Where the words stand that are neither options nor their values."""
    valued = {
        name
        for name, keywords in arguments_of(command).items()
        if name.startswith("-") and keywords.get("action") not in ("store_true", "append_const")
    }
    return [
        place
        for place, word in enumerate(argv)
        if not word.startswith("--") and (place == 0 or argv[place - 1] not in valued)
    ]


def _names_data(word: str) -> bool:
    return word in DATASETS or os.path.exists(os.path.expanduser(word))


def _not_data(command: str, data: str) -> str:
    """What went wrong, if what stands for the data is rather a formula or a misspelt command."""
    if _names_data(data):
        return ""
    if "~" in data[1:] and not os.path.dirname(data):
        return f"the data comes first, and then the formula {data!r}"
    if command == OPEN and "." not in data and (close := get_close_matches(data, PURPOSES, 1, 0.75)):
        return f"there is no command or file named {data!r}; did you mean {close[0]}?"
    return ""


def _surplus(call: Invocation, word: str) -> str:
    known = arguments_of(call.command)
    option = word.partition("=")[0]
    if option.removeprefix("--") in SETTINGS:
        hint = f"{call.command} does not take it"
    elif word.startswith("-"):
        hint = _option_meant(option.lstrip("-"), [name[2:] for name in known if name.startswith("--")])
    elif "=" in word and "--at" in known:
        hint = f"did you mean --at {word}?"
    elif "formula" not in known:
        hint = f"{call.command} takes no formula"
    elif is_analysis(call.data):
        hint = "a saved analysis has its own formula"
    elif call.command == OPEN and call.data.isalpha() and not _names_data(call.data):
        return f"there is no command or file named {call.data!r}; to print a fit, use summary"
    elif os.path.exists(word) or os.path.isfile(call.formula):
        hint = "put a pattern for several files in quotes, or name their folder"
    else:
        hint = "put a formula in quotes"
    return f"{word!r} was not expected; {hint}"


def _option_meant(typed: str, options: list[str]) -> str:
    option, value = OTHER_NAMES.get(typed.replace("-", "_"), ("", ""))
    if option in options:
        return f"did you mean --{option} {value}?"
    close = get_close_matches(typed, options, n=1)
    return f"did you mean --{close[0]}?" if close else "see --help"


def _clash(call: Invocation) -> str:
    """What is wrong with options that are each sound alone."""
    given = vars(call)
    for option, uses in Counter(option for option, _ in call.settings).items():
        if uses > 1 and SETTINGS[option].metavar and not SETTINGS[option].combine:
            return _twice(f"--{option}")
    if "column" in given and "x" in given:
        return "name the predictor once, with or without --x"
    if call.command == "predict" and ("at" in given) == ("new" in given):
        return "give either --at NAME=VALUE or --new FILE"
    if call.resume and (call.formula or call.settings or is_analysis(call.data)):
        return "--resume returns to a session as it was, so it takes nothing but the data's name"
    return ""


def _take_format_from_name(call: Invocation) -> str:
    """Complete the call from the name of its output. Returns what is wrong with that name."""
    suffix, formats = os.path.splitext(call.output)[1].lower(), formats_of(call.command)
    if call.command == "code" and suffix in SCRIPT_SUFFIXES:
        if vars(call).setdefault("lang", SCRIPT_SUFFIXES[suffix]) != SCRIPT_SUFFIXES[suffix]:
            return f"--lang {call.lang} does not suit a file named {suffix}"
    elif suffix and not call.format:
        from regtui.render.export import SUFFIXES

        endings = {ending: format for format in formats for ending in SUFFIXES.get(format, ())}
        if suffix not in endings:
            return (
                f"this command cannot write {suffix}; end the name in {' '.join(endings)}, or give --format"
            )
        call.format = endings[suffix]
    return ""

"""A shell's completion script."""

import argparse

import shtab

from regtui.cli.arguments import OPEN, PURPOSES, arguments_of
from regtui.cli.parsing import fill
from regtui.data.datasets import DATASETS

FILES = {"bash": "_shtab_compgen_files", "zsh": "_files", "tcsh": "f"}
DATA = FILES | {"bash": "_regtui_files_and_datasets"}
COMPLETERS = {"data": DATA, "new": FILES, "name": FILES, "output": FILES}


def completion_script(shell: str) -> str:
    parser = argparse.ArgumentParser("regtui")
    commands = parser.add_subparsers()
    for name, purpose in PURPOSES.items():
        for action in fill(commands.add_parser(name, help=purpose), name):
            if action.dest in COMPLETERS:
                action.complete = COMPLETERS[action.dest]  # type: ignore[attr-defined]
    for name, keywords in arguments_of(OPEN).items():
        if name.startswith("-"):
            parser.add_argument(name, **keywords)
    script = shtab.complete(parser, shell)
    if shell != "bash":
        return script
    # The first word may be data instead of a command, which argparse has no way to say.
    return (
        f'{script}\n\n{DATA["bash"]}() {{ compgen -f -W "{" ".join(DATASETS)}" -- "$1"; }}\n'
        f"_shtab_regtui_pos_0_COMPGEN={DATA['bash']}"
    )

"""Rewrite the table in keys.md from the app's table of commands: python docs/keys.py"""

import re
from pathlib import Path

from regtui.tui.commands import GROUPS

PAGE = Path(__file__).with_suffix(".md")


def with_table(page: str) -> str:
    rows = ["| key | does |", "|---|---|"]
    for title, commands in GROUPS.items():
        rows.append(f"| | **{title}** |")
        for command in commands:
            keys = " ".join(f"`{key}`" for key in command.label.split()) or "by name, after `:`"
            rows.append(f"| {keys} | {command.described()} |")
    return re.sub(r"\| key \| does \|\n(\|.*\n)+", lambda _: "\n".join(rows) + "\n", page, count=1)


if __name__ == "__main__":
    PAGE.write_text(with_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")

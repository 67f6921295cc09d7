"""The layout of a script. R and Python agree on comments, on quotes and on where a line may break."""

import re
import textwrap
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count, pairwise
from typing import NamedTuple

WIDTH = 88
LONGEST_NAME = 32
INDENT = "    "
HELPERS_USED = {"number": "words", "newey_west": "lagged"}  # by other helpers, in either language
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|`(?:[^`\\]|\\.)*`|#.*|, | [-+*/&|] |.')


class Stretch(NamedTuple):
    text: str
    depth: int  # of the brackets in which a line may break before it


def call(function: str, *arguments: str) -> str:
    """Empty arguments are left out."""
    return f"{function}({', '.join(filter(None, arguments))})"


def fresh_name(label: str, taken: Collection[str]) -> str:
    """A name that recalls the label, and is plain in either language."""
    stem = "_".join(re.findall("[A-Za-z0-9]+", label))[:LONGEST_NAME].lstrip("0123456789_").rstrip("_")
    if not stem or stem.startswith("table"):  # table_1 holds the data
        stem = f"term_{stem}".rstrip("_")
    candidates = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
    return next(name for name in candidates if name not in taken)


def comment(text: str) -> list[str]:
    """Whatever `text` holds, none of it can leave the comment."""
    safe = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.wrap(safe, WIDTH, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False)


def called(code: str) -> set[str]:
    """The names that stand before a bracket or a point, outside quotes and comments."""
    tokens = _TOKEN.findall(code.replace("\n", "\n "))
    bare = "".join(token for token in tokens if token[0] not in '"`#')
    return set(re.findall(r"(?<![\w.$])(\w+)[(.]", bare))


def definitions(helpers: Mapping[str, str], code: str) -> list[str]:
    """Those that the code calls, and those that they use in turn."""
    wanted = called(code) & helpers.keys()
    wanted |= {HELPERS_USED[name] for name in wanted if name in HELPERS_USED}
    return [text for name, text in helpers.items() if name in wanted]


def page(paragraphs: Iterable[Sequence[str]]) -> str:
    """A statement that already spans lines keeps its layout."""
    texts = (
        "\n".join(line if "\n" in line else _folded(line) for line in lines if line) for lines in paragraphs
    )
    return "\n\n".join(filter(None, texts)) + "\n"


def _folded(statement: str) -> str:
    """Broken after a comma or an operator, in the outermost brackets that will do."""
    stretches, depth = [Stretch("", 0)], 0
    for token in _TOKEN.findall(statement):
        depth += (token in "([{") - (token in ")]}")
        stretches[-1] = Stretch(stretches[-1].text + token, stretches[-1].depth)
        if depth and token.endswith(" ") and len(token) > 1:
            stretches.append(Stretch("", depth))
    lines = [""]
    for text in _runs(stretches):
        if lines[-1] and len(lines[-1] + text.rstrip()) > WIDTH:
            lines.append(INDENT)
        lines[-1] += text
    return "\n".join(map(str.rstrip, lines))


def _runs(stretches: list[Stretch]) -> Iterator[str]:
    """Stretches that should stay on one line."""
    whole = "".join(stretch.text for stretch in stretches)
    if len(stretches) == 1 or len(INDENT + whole) <= WIDTH:
        yield whole
        return
    outermost = min(stretch.depth for stretch in stretches[1:])
    cuts = [0, *(at for at in range(1, len(stretches)) if stretches[at].depth == outermost), len(stretches)]
    for start, end in pairwise(cuts):
        yield from _runs(stretches[start:end])

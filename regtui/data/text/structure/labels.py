"""What a row's labels say: whether they name a total or a statistic, and how unlike the data's they are."""

import re
from collections.abc import Sequence
from enum import IntEnum

from regtui.data.text.census import kind_of
from regtui.data.text.structure.body import FIELDS, Body, pattern_of
from regtui.data.text.structure.records import TextLine

_SUMS = (
    r"(?:grand |sub-? ?)?totals?|total[ei]|totaal|totalt|total g[ée]n[ée]ral|sous-total|sum|summa|suma"
    r"|soma|somme|(?:zwischen|gesamt)?summe|(?:ins)?gesamt"
    r"|razem|celkem|yhteensä|toplam|итого|всего|[合总總小][计計]|합계"
)
_MEANS = r"average|avg|mean|mittelwert|durchschnitt|moyenne|m[ée]dia|promedio|gemiddelde|среднее|平均"
_OTHERS = (
    r"s\.?d|s\.?e\.?m?|st(?:d|andard)?\.? ?(?:dev(?:iation)?|err(?:or)?)?|var(?:iance)?|cv|range|median"
    r"|min(?:imum)?|max(?:imum)?|count|n|(?:25|50|75)%|q[13]"
)
PLAIN_NAME = re.compile(rf"(?:{_SUMS}|{_MEANS})[.:]?", re.I)
MEAN_NAME = re.compile(_MEANS, re.I)
SUBTOTAL_NAME = re.compile(r"(?:sub-? ?total|sous-total|zwischensumme|grand total)\b.*", re.I)
_ANY = re.compile(rf"(?:{_SUMS}|{_MEANS}|{_OTHERS})[.:]?", re.I)
_WITHIN = re.compile(rf"\b(?:{_SUMS}|{_MEANS}|all|overall)\b", re.I)


class Oddity(IntEnum):
    """How a row's label compares with those of the data."""

    USUAL = 0
    RARE = 1
    UNLIKE = 2  # or blank


def names_among(lines: Sequence[TextLine]) -> set[str]:
    """The words by which these lines call themselves summaries."""
    return {word for line in lines for word in _WITHIN.findall(name_of(line))}


def name_of(line: TextLine) -> str:
    """The cell that calls this row a total or a mean, if any."""
    return next((cell for cell in line.cells[:FIELDS] if len(cell) < 60 and _WITHIN.search(cell)), "")


def statistic_of(line: TextLine, body: Body) -> str:
    """The cell that is the name of any statistic, unless its column has it often, as `n` for no."""
    cells = enumerate(line.cells[:FIELDS])
    named = (
        cell
        for at, cell in cells
        if _ANY.fullmatch(cell) and (at == 0 or cell[-1] != "%") and _is_rare(cell, at, body)
    )
    return next(named, "")


def _is_rare(cell: str, at: int, body: Body) -> bool:
    """Subtotals repeat their label, but some five rows lie between them."""
    return at not in body.labels or 5 * body.labels[at][pattern_of(cell)] <= body.rows + 4


def oddity(line: TextLine, body: Body) -> Oddity:
    for at, cell in enumerate(line.cells[:FIELDS]):
        if at in body.labels:
            unlike = not cell and _is_rare("", at, body)
        elif cell:
            unlike = kind_of(cell) == "word"
        else:
            unlike = at in body.kinds and (at == 0 or body.kinds[at] != "number")
        if unlike:
            return Oddity.UNLIKE
    if body.familiarity(line) == "unlike":
        return Oddity.UNLIKE
    rare = any(_is_rare(line.cell(at), at, body) for at in body.labels)
    return Oddity.RARE if rare else Oddity.USUAL


def words_of(line: TextLine) -> list[str]:
    return [cell for cell in line.cells[:FIELDS] if kind_of(cell) == "word"]

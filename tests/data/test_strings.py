"""Text in Arrow's memory behaves as a list of it would."""

import random

import numpy as np
import pytest
from reader_kit import plain

from regtui.data.columns import Categories, joined
from regtui.data.strings import Levels, in_arrow, picked

WORDS = ["a", "", "é", "b c", "東京", "a ", *(f"id{number}" for number in range(40))]


def held(texts, in_arrows_memory):
    # Sliced, since an array that starts inside its buffers is the harder case.
    return Levels(in_arrow(["before", *texts])[1:]) if in_arrows_memory else texts


@pytest.mark.parametrize("seed", range(20))
def test_columns_join_whichever_way_their_levels_are_held(seed):
    draw = random.Random(seed)
    columns, expected = [], []
    for _ in range(draw.randint(2, 4)):
        levels = draw.sample(WORDS, draw.randint(0, len(WORDS)))
        codes = [draw.randrange(-1, len(levels)) for _ in range(30)]
        columns.append(Categories(np.array(codes, np.int8), held(levels, draw.random() < 0.5)))
        expected += [None if code < 0 else levels[code] for code in codes]
    whole = joined(columns)
    assert plain(whole) == expected
    assert whole.texts(str.upper, "?") == ["?" if text is None else text.upper() for text in expected]
    assert list(whole.levels) == list(dict.fromkeys(level for each in columns for level in each.levels))


def test_long_columns_of_identifiers_join_without_python_strings():
    halves = [[f"id{number}" for number in range(start, start + 25_000)] for start in (0, 20_000)]
    whole = joined([Categories(np.arange(25_000), held(half, True)) for half in halves])
    assert isinstance(whole.levels, Levels)
    assert whole.codes.tolist() == [*range(25_000), *range(20_000, 45_000)]


@pytest.mark.parametrize("in_arrows_memory", [False, True])
def test_texts_are_picked_by_places_of_any_width_and_stride(in_arrows_memory):
    texts = held(WORDS, in_arrows_memory)
    assert picked(texts, np.array([4, 9, 0, 9, 4], np.int8)[::2]) == ["東京", "a", "東京"]
    assert picked(texts, np.array([], np.intp)) == []

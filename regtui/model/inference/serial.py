"""The middle of the sandwich for Newey–West errors, which depends on the order of the rows.

With a declared time the rows are sorted, within units, and a gap counts as the periods that it spans.
Without one they stand in the file's order, and each batch hands its ends to its neighbours.
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from regtui.data.budget import ensure_room
from regtui.data.columns import Indices, Matrix, Numbers, Vector
from regtui.errors import Remedy, UserError
from regtui.figures import count
from regtui.formula.derived.columns import timeline_of
from regtui.formula.derived.timeline import Timeline, too_large_to_sort
from regtui.formula.syntax import Name
from regtui.model.design.matrix import EVERY, Design
from regtui.model.design.parts import Coded
from regtui.model.design.rows.used_rows import UsedRows
from regtui.model.fits.fit import Model
from regtui.model.fits.fitted import FittedRows
from regtui.work import checkpoint, spread

DesignOf = Callable[[FittedRows], Design]

COLUMNS_AT_ONCE = 16
CHUNK = 16  # rows
MOST_CHUNKS, MOST_CELLS = 4096, 2**20  # at once, and those times the levels


def serial_meat(model: Model, design_of: DesignOf, lags: int) -> Matrix:
    """Σ Σ (1 − |i − j|/(lags + 1)) uᵢuⱼ′ over the scores u = w e x of rows at most `lags` apart."""
    if (timeline := timeline_of(model.source)) is not None:
        rows = _all_on_hand(model)
        places, present = _in_time(timeline, rows.used, lags)
        return _newey_west(design_of(rows).take(places), rows.score_factors[places] * present, lags)
    if lags:
        model.remember("dates in order", _check_dates)
    if not model.sample.streamed:
        return _newey_west(*_repeated(design_of(model.on_hand), model.on_hand), lags)
    ensure_room(16 * lags * model.layout.width, f"Newey–West with {lags:,} lags")
    run: SerialSums = model.reduce(
        partial(SerialSums.of, design_of, lags), partial(SerialSums.merged, lags=lags)
    )
    return run.meat


class SerialSums(NamedTuple):
    """Some consecutive rows: their own sums, and the scores of the first and the last few."""

    meat: Matrix
    head: Matrix
    tail: Matrix

    @staticmethod
    def of(design_of: DesignOf, lags: int, rows: FittedRows) -> "SerialSums":
        design, s = _repeated(design_of(rows), rows)
        first = np.arange(min(lags, design.rows))
        ends = (first, design.rows - len(first) + first)
        head, tail = (design.take(end).written_out() * s[end, None] for end in ends)
        return SerialSums(_newey_west(design, s, lags), head, tail)

    def merged(self, later: "SerialSums", lags: int) -> "SerialSums":
        reach = _smoothed(np.vstack([self.tail, np.zeros_like(later.head)]), lags)[len(self.tail) :]
        across = reach.T @ later.head
        head, tail = np.vstack([self.head, later.head]), np.vstack([self.tail, later.tail])
        return SerialSums(
            self.meat + later.meat + across + across.T, head[:lags], tail[max(0, len(tail) - lags) :]
        )


def _repeated(design: Design, rows: FittedRows) -> tuple[Design, Vector]:
    """Each row as often as it is counted."""
    if rows.counts is None:
        return design, rows.score_factors
    ensure_room(8 * rows.counts.sum() * (len(design.parts) + COLUMNS_AT_ONCE), "Newey–West on these counts")
    places = np.repeat(np.arange(rows.size), rows.counts.astype(np.intp))
    return design.take(places), rows.score_factors[places]


def _all_on_hand(model: Model) -> FittedRows:
    if not model.sample.whole:
        raise too_large_to_sort(model.source)
    return model.on_hand


def _in_time(timeline: Timeline, rows: UsedRows, lags: int) -> tuple[Indices, Vector]:
    """A line of periods with each row in its own, and 1 where there is one. Units stand beyond reach."""
    if rows.counts is not None and (rows.counts > 1).any():
        raise UserError(
            "With --time each row is one period, so it cannot be counted twice.", "Drop --counts."
        )
    timeline.earlier(1, rows.rows)  # refuses a repeated time
    order = timeline.order(rows.rows)
    units, periods = timeline.units[rows.rows[order]], timeline.periods[rows.rows[order]]
    same_unit = np.diff(units) == 0
    gaps = np.where(same_unit, np.diff(periods).clip(max=lags + 1), lags + 1)
    if lags and np.count_nonzero(gaps <= lags) < np.count_nonzero(same_unit) / 2:
        raise UserError(
            f"Time goes in steps of {timeline.step}, and most rows have none within {count(lags, 'lag')}.",
            f"Give more lags, or count rows rather than steps: --time 'rank({timeline.time})'.",
        )
    at = np.append(0, np.cumsum(gaps))
    ensure_room(8 * at[-1] * COLUMNS_AT_ONCE, f"Newey–West with {lags:,} lags in each unit")
    places, present = np.zeros(at[-1] + 1, np.intp), np.zeros(at[-1] + 1)
    places[at], present[at] = order, 1
    return places, present


def _newey_west(design: Design, s: Vector, lags: int) -> Matrix:
    meat = np.zeros((design.width, design.width))

    def smooth(line: Vector) -> None:
        line *= s
        np.multiply(_smoothed(line, lags), s, out=line)

    for start in range(0, len(design.dense_at), COLUMNS_AT_ONCE):
        at = design.dense_at[start : start + COLUMNS_AT_ONCE]
        scores = design.times(np.equal.outer(np.arange(design.width), at).astype(float))
        spread(smooth, list(scores))
        meat[at] = design.cross(scores)
        meat[:, at] = meat[at].T
    for a, b in combinations_with_replacement(design.coded, 2):
        if lags > 2 * CHUNK + b.size // 4:
            table = _by_chunks(a, b, s, lags)
        else:
            earlier = _lag_by_lag(a, b, s, lags)
            table = earlier + (earlier if a is b else _lag_by_lag(b, a, s, lags)).T
        meat[np.ix_(a.at, b.at)] = table[np.ix_(a.cells, b.cells)]
        meat[np.ix_(b.at, a.at)] = meat[np.ix_(a.at, b.at)].T
    return meat


def _lag_by_lag(a: Coded, b: Coded, s: Vector, lags: int) -> Matrix:
    """Rows of `a` with the rows of `b` before them, and half of each row with itself."""
    u, v = a.scaled(EVERY, s), b.scaled(EVERY, s)
    table, wide = np.zeros(a.size * b.size), a.codes_in(EVERY) * b.size
    for lag in range(min(lags + 1, len(s))):
        checkpoint()
        earlier, weight = slice(len(s) - lag), 1 - lag / (lags + 1) if lag else 0.5
        np.add.at(table, wide[lag:] + b.codes[earlier], weight * u[lag:] * v[earlier])
    return table.reshape(a.size, b.size)


def _by_chunks(a: Coded, b: Coded, s: Vector, lags: int) -> Matrix:
    """Each row of `a` with the smoothed scores of every level of `b`, at a cost that the lags do not change.

    The kernel is three ramps: K(d) = (R(d + w) − 2 R(d) + R(d − w))/w, with R(d) = max(d, 0), w = lags + 1.
    So a level's smoothed score is a line that bends at, before and after each of its rows. Its height and
    slope are carried from one chunk of rows to the next, and only bends inside a chunk are paired with rows.
    """
    from scipy import sparse

    width = lags + 1
    length = -(-(width + len(s)) // CHUNK) * CHUNK

    def in_chunks(values: Any, start: int) -> Any:
        line = np.zeros(length + width, values.dtype)
        line[start : start + len(values)] = values
        return line[:length].reshape(-1, CHUNK)

    all_levels, all_scores = in_chunks(a.codes_in(EVERY), width), in_chunks(a.scaled(EVERY, s), width)
    ramps = [(0, 1 / width), (width, -2 / width), (2 * width, 1 / width)]
    b_codes, b_scores = b.codes_in(EVERY), b.scaled(EVERY, s)
    bends = [(in_chunks(b_codes, at), in_chunks(b_scores * times, at)) for at, times in ramps]
    table, steps = np.zeros((a.size, b.size)), np.arange(CHUNK)
    heights = slopes = np.zeros((1, b.size))
    at_once = min(max(1, MOST_CELLS // b.size), MOST_CHUNKS)
    for first in range(0, len(all_levels), at_once):
        checkpoint()
        some = slice(first, first + at_once)
        levels, scores = all_levels[some], all_scores[some]
        chunk = np.broadcast_to(np.arange(len(levels))[:, None], levels.shape).ravel()
        # Line 0 is where the chunks before left off, and line c + 1 is what chunk c adds.
        turns, rises = np.zeros((2, len(levels) + 1, b.size))
        turns[0], rises[0] = slopes[-1], heights[-1]
        for codes, sizes in ((codes[some], sizes[some]) for codes, sizes in bends):
            cells = (chunk + 1) * b.size + codes.ravel()
            np.add.at(turns.ravel(), cells, sizes.ravel())
            np.add.at(rises.ravel(), cells, (sizes * (CHUNK - steps)).ravel())
            for gap in range(1, CHUNK):
                pairs = levels[:, gap:] * b.size + codes[:, :-gap]
                np.add.at(table.ravel(), pairs.ravel(), (gap * scores[:, gap:] * sizes[:, :-gap]).ravel())
        slopes = turns.cumsum(axis=0)
        rises[1:] += CHUNK * slopes[:-1]
        heights = rises.cumsum(axis=0)
        for times, line in ((scores, heights), (scores * steps, slopes)):
            table += sparse.coo_array((times.ravel(), (levels.ravel(), chunk)), (a.size, len(line))) @ line
    return table


def _smoothed(v: Matrix, lags: int) -> Matrix:
    """Along the first axis. Two moving sums make the triangular kernel, whatever the lags."""
    width, size = lags + 1, len(v)
    totals = np.zeros((size + 2 * width, *v.shape[1:]))
    np.cumsum(v, axis=0, out=totals[width : width + size])
    totals[width + size :] = totals[width + size - 1]
    windows = totals[width:] - totals[:-width]  # the sum of the `width` rows up to each
    totals[0] = 0
    np.cumsum(windows, axis=0, out=totals[1 : size + width + 1])
    smoothed: Matrix = np.subtract(totals[width : width + size], totals[:size], out=windows[:size])
    smoothed /= width
    return smoothed


class Course(NamedTuple):
    """Of a column over some consecutive rows."""

    first: float
    last: float
    rises: bool
    falls: bool

    @staticmethod
    def of(name: str, rows: UsedRows) -> "Course":
        column = rows.column(name)
        assert isinstance(column, Numbers)
        known = column.values[~column.missing()]
        if not len(known):
            return Course(np.nan, np.nan, False, False)
        steps = np.diff(known)
        return Course(known[0], known[-1], bool((steps > 0).any()), bool((steps < 0).any()))

    def merged(self, later: "Course") -> "Course":
        if np.isnan(self.first) or np.isnan(later.first):
            return later if np.isnan(self.first) else self
        rises, falls = self.rises or later.rises, self.falls or later.falls
        return Course(
            self.first, later.last, rises or later.first > self.last, falls or later.first < self.last
        )


def _check_dates(model: Model) -> None:
    """Neighbouring rows must be neighbours in time. Newest first will do, since the kernel is symmetric."""
    source = model.source
    others = [name for name in source.names if not source.may_be_text(name)]
    if model.sample.selection.streams(others):
        rules = source.reader(others, model.sample.store.executor.mapper(source)).rules
    else:
        source.load(others)
        rules = tuple(map(source.rule, others))
    for name, rule in zip(others, rules, strict=True):
        if rule.kind == "date":
            course = model.sample.reduce(partial(Course.of, name), Course.merged, [name])
            if course.rises and course.falls:
                raise UserError(
                    f"Newey–West takes the rows to be in order of time, and {name} is out of order.",
                    f"Declare the order with --time {Name(name)}, and in a panel the units with --unit.",
                    remedies=[Remedy(f"Order the rows by {name}", "time", name)],
                )

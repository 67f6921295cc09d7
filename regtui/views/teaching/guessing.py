"""Guess the mean or the line, and see the squared error that the guess leaves."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from regtui.errors import UserError
from regtui.figures import brief
from regtui.model.diagnostics.plotted.distributions import histogram
from regtui.model.teaching.guesses import Bowl, Line
from regtui.model.teaching.refits import check_size, masses
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Prose
from regtui.views.charts.plotting import response_axis
from regtui.views.pictures import Axis, Bars, Chart, Curve, Grid, Layer, Mark, Rule, Squares
from regtui.views.registry import Options
from regtui.views.teaching.sandbox import scene_of

MOST_STEPS = 40
MOST_SQUARES = 20  # more would hide one another, and the points
FIRST_HEIGHT = -4


@dataclass(frozen=True)
class Guess:
    """In the steps of `Bowl.line`. `tried` is the range that the part last `changed` has been through."""

    height: float = FIRST_HEIGHT
    slope: float = 0
    changed: Literal["height", "slope"] = "height"
    tried: tuple[float, float] = (FIRST_HEIGHT, FIRST_HEIGHT)
    revealed: bool = False
    pinned: bool = False  # to the means, as in a lesson of version 1

    def with_part(self, part: Literal["height", "slope"], steps: float) -> Self:
        steps = max(-MOST_STEPS, min(steps, MOST_STEPS))
        seen = [steps, *(self.tried if part == self.changed else [getattr(self, part)])]
        height, slope = (steps, self.slope) if part == "height" else (self.height, steps)
        return replace(self, height=height, slope=slope, changed=part, tried=(min(seen), max(seen)))


def _bowl(analysis: Analysis, options: Options, guess: Guess) -> Bowl:
    model = analysis.model
    check_size(model)
    if not model.predictors:
        return Bowl(None, model.y, masses(model.sample))
    scene = scene_of(analysis, options)
    if not scene.numeric:
        raise UserError(f"A line can be guessed only along a number, and {scene.chart.x.label} is not one.")
    return Bowl(scene.points.x, scene.points.y, scene.refit.masses, guess.pinned)


def pulled_to(analysis: Analysis, options: Options, guess: Guess, x: float, y: float) -> Guess:
    """Through this place on the chart: raised if that is near its middle, and otherwise tilted."""
    bowl = _bowl(analysis, options, guess)
    if not analysis.model.predictors:
        return guess.with_part("height", bowl.steps(Line(x, 0))[0])
    line, away = bowl.line(guess.height, guess.slope), x - bowl.centre
    if abs(away) < np.ptp(scene_of(analysis, options).points.x) / 6:
        return guess.with_part("height", bowl.steps(Line(y - line.slope * away, 0))[0])
    return guess.with_part("slope", bowl.steps(Line(0, (y - line.height) / away))[1])


def guessed(analysis: Analysis, options: Options, guess: Guess) -> list[Block]:
    bowl, sloped = _bowl(analysis, options, guess), bool(analysis.model.predictors)
    line = bowl.line(guess.height, guess.slope)

    def described(line: Line) -> str:
        parts = f"height {brief(line.height)}, slope {brief(line.slope, 3)}" if sloped else brief(line.height)
        return f"{parts}; squared error {brief(bowl.error(line), 5)}"

    words = [Prose(f"Guess: {described(line)}", "note")]
    if guess.revealed:
        words.append(Prose(f"Best:  {described(bowl.best)}", "note", tight=True))
    chart = _line_chart if sloped else _centre_chart
    return [*words, Grid([chart(analysis, options, bowl, guess), _error_chart(bowl, guess, sloped)], 2)]


def _centre_chart(analysis: Analysis, options: Options, bowl: Bowl, guess: Guess) -> Chart:
    model, axis = analysis.model, response_axis(analysis)
    layers: list[Layer] = [
        Bars(*histogram(model.y, model.sample.counts, options.bins)),
        Rule("x", bowl.line(guess.height, 0).height, "fit"),
    ]
    if guess.revealed:
        layers.append(Rule("x", bowl.best.height, "smooth"))
    return Chart(f"Histogram of {axis.label}", layers, axis)


def _line_chart(analysis: Analysis, options: Options, bowl: Bowl, guess: Guess) -> Chart:
    scene = scene_of(analysis, options)
    points, line = replace(scene.points, groups=None), bowl.line(guess.height, guess.slope)
    ends = np.array([points.x.min(), points.x.max()])
    layers: list[Layer] = [Curve(ends, bowl.heights(line, ends), name="guess"), points]
    if guess.revealed:
        layers.append(Curve(ends, bowl.heights(bowl.best, ends), "smooth", name="best"))
    fitted = bowl.heights(bowl.best if guess.revealed else line, points.x)
    every = math.ceil(len(fitted) / MOST_SQUARES)
    layers.append(Squares(points.x[::every], points.y[::every], fitted[::every]))
    caption = f"One point in {every:,} has its square." if every > 1 else ""
    return replace(scene.fixed(0.08, 0.08), layers=layers, groups=(), caption=caption)


def _error_chart(bowl: Bowl, guess: Guess, sloped: bool) -> Chart:
    """The error along the part that was last changed, as far as that has been tried."""
    part = "slope" if guess.revealed and sloped else guess.changed
    now = bowl.line(guess.height, guess.slope)
    step, at = getattr(bowl.step, part), getattr(now, part)
    low, high = (at + step * (end - getattr(guess, guess.changed)) for end in guess.tried)
    through, marks = now, [Mark(at, bowl.error(now), role="cursor")]
    if guess.revealed:
        through, best = bowl.best, getattr(bowl.best, part)
        reach = max(abs(at - best), 4 * step)
        low, high = best - reach, best + reach
        marks.insert(0, Mark(best, bowl.least, "least", "mean"))
    values = np.linspace(low, high, 41)
    errors = np.array([bowl.error(through._replace(**{part: value})) for value in values])
    across = Axis(part if sloped else "guess", reach=(low - 2 * step, high + 2 * step))
    return Chart("Squared error", [Curve(values, errors), *marks], across)

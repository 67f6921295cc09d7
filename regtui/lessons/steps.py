"""What a lesson is, once it has been read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from regtui.data.origin import Origin
from regtui.data.simulations import reseeded
from regtui.session.state import State
from regtui.views.registry import Options
from regtui.views.teaching.guessing import Guess
from regtui.views.teaching.moving import Moves
from regtui.views.teaching.redrawing import Draws, Intervals

Play: TypeAlias = Moves | Guess | Draws | Intervals  # what is being done in the sandbox


@dataclass(frozen=True)
class Slide:
    """Some models, and what is shown of them."""

    state: State
    others: tuple[State, ...] = ()  # shown beside it
    cited: tuple[State, ...] = ()  # only for the sentences
    views: tuple[str, ...] = ("fit",)
    options: Options = Options()  # noqa: RUF009
    play: Play | None = None  # what the sandbox begins with
    rows: int = 0  # how many rows of a table to show; 0 for all
    columns: tuple[str, ...] = ()  # which, after its first, where the table has them all

    def with_origins(self, change: Callable[[Origin], Origin]) -> "Slide":
        def moved(*states: State) -> tuple[State, ...]:
            return tuple(replace(state, origin=change(state.origin)) for state in states)

        return replace(self, state=moved(self.state)[0], others=moved(*self.others), cited=moved(*self.cited))


@dataclass(frozen=True)
class Step:
    slide: Slide
    revealed: Slide  # shown with the answer
    text: str
    ask: str = ""
    answer: str = ""
    invitation: str = ""  # something to try, which means nothing on paper
    knob: str = ""  # the setting of a simulation that the presenter can change
    markdown: bool = True

    def shown(self, answered: bool) -> Slide:
        return self.revealed if answered else self.slide

    def with_origins(self, change: Callable[[Origin], Origin]) -> "Step":
        return replace(
            self, slide=self.slide.with_origins(change), revealed=self.revealed.with_origins(change)
        )


@dataclass(frozen=True)
class Lesson:
    name: str  # or a path
    title: str
    summary: str
    steps: tuple[Step, ...]

    def seeded(self, seed: int | None) -> "Lesson":
        """The usual seed, 1, becomes this one. Any other keeps its distance from it."""
        if seed is None:
            return self
        steps = (step.with_origins(lambda origin: reseeded(origin, seed - 1)) for step in self.steps)
        return replace(self, steps=tuple(steps))

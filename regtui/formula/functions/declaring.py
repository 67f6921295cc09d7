"""How a function is declared: its value, and how a script in R or in Python says the same.

A function's parameters are its keywords, with '_' for R's '.'. If the first is `learn`, the function
works something out from all the rows; see `whole.py`.

A spelling is a template, or a function that fills one in. In a template, {x} is the code for the argument
x as numbers, and a format asks for it otherwise:

    {x:atom}    in brackets, if a method is to follow    {x:test}    as true or false
    {x:text}    as the text of its levels                {x:parsed}  as as.numeric(x) gives it
    {x:raw}     as whatever it is                        {x:local}   a time, on its own clock
    {x:day}     the date of a time

{rest} is the arguments after the first as keywords, each behind a comma.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import Signature, signature
from typing import Any, Protocol, TypeAlias, TypeVar

from regtui.errors import UserError
from regtui.formula.syntax import Call, Node
from regtui.formula.values import Value
from regtui.work import cached_property

# A call's arguments by parameter name. A parameter that takes any number of them holds a tuple.
Arguments: TypeAlias = dict[str, Any]
Body = TypeVar("Body", bound=Callable[..., Value])

# What to write in place of some of R's keywords.
NOT_TAKEN = {
    "ordered": "Give the order in levels = c(…). For trends over the levels, write C(x, contr.poly).",
    "exclude": 'To make a level of the missing values, write coalesce(x, "missing").',
    "base": "Choose the reference with relevel(x, ref).",
    "missing": "Put coalesce(…, value) around it, to fill the missing values.",
}


class Use(Protocol):
    """One call of a function, while it is being written into a script."""

    given: Arguments

    def fill(self, template: str, **constants: Any) -> str:
        """The template with the arguments in it, and these constants as literals."""

    def each(self, name: str, format: str = "") -> list[str]:
        """The code for each of the arguments that the parameter `*name` took."""

    def value(self, name: str = "") -> Value:
        """The value of this argument, or of the whole call."""

    def has_gaps(self, name: str) -> bool: ...

    def learned(self) -> Any: ...

    def recoded(self, name: str, labels: Mapping[str, str | float]) -> str:
        """Code that gives the argument's levels these labels, and makes the rest missing."""

    def dates(self, name: str, format: str) -> str:
        """Code that reads the argument's cells as dates in this format."""

    def refusal(self, why: str) -> UserError: ...


Spelling: TypeAlias = str | Callable[[Use], str]
# An expression of the parameters, or a function that makes one from the arguments and a way to evaluate them.
Rewriting: TypeAlias = str | Callable[[Arguments, Callable[[Node], Value]], Node]


@dataclass(frozen=True)
class Function:
    value: Callable[..., Value]
    r: Spelling = ""
    python: Spelling = ""
    # For a language with no spelling: the same thing in a formula's own terms.
    same_as: Rewriting = ""
    # For a function whose NaN is a missing value, and no fault: what to say if it gives nothing else.
    if_empty: str = ""

    @cached_property
    def parameters(self) -> Signature:
        every = signature(self.value)
        typed = [each for each in every.parameters.values() if each.name not in ("learn", "remarks")]
        return every.replace(parameters=typed)

    @cached_property
    def learns(self) -> bool:
        return "learn" in signature(self.value).parameters

    @cached_property
    def remarks(self) -> bool:
        """Whether it takes the list to which comparisons add their doubts."""
        return "remarks" in signature(self.value).parameters

    def arguments(self, call: Call) -> Arguments:
        keywords = {parameter_for(key): value for key, value in call.keywords}
        try:
            if len(keywords) == len(call.keywords):
                return self.parameters.bind(*call.arguments, **keywords).arguments
        except TypeError:
            pass
        taken = (
            "…" if each.kind is each.VAR_POSITIONAL else keyword_for(name)
            for name, each in self.parameters.parameters.items()
        )
        hint = f"It takes: {', '.join(taken)}."
        for keyword in keywords.keys() & NOT_TAKEN.keys():
            hint = NOT_TAKEN[keyword]
        if call.function in ("min", "max"):
            hint = f"For row by row, use p{call.function}()."
        raise call.error(f"These arguments do not fit {call.function}().", hint)


def parameter_for(keyword: str) -> str:
    return "from_" if keyword == "from" else keyword.replace(".", "_")


def keyword_for(parameter: str) -> str:
    return parameter.removesuffix("_").replace("_", ".")


DECLARED: dict[str, Function] = {}


def function(
    name: str,
    r: Spelling = "",
    python: Spelling = "",
    same_as: Rewriting = "",
    if_empty: str = "",
) -> Callable[[Body], Body]:
    def declare(body: Body) -> Body:
        DECLARED[name] = Function(body, r, python, same_as, if_empty)
        return body

    return declare

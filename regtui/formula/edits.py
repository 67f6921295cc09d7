"""The changes that single keys make to a formula. Each takes a column's name and returns a new Formula."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product

from regtui.errors import UserError
from regtui.formula.evaluate import CONSTANTS
from regtui.formula.syntax import Call, Chain, Name, Node, Number, String, invocation
from regtui.formula.terms import Formula, Term

# key: (what it is called, the mark beside the variable, the variables that stand for x)
TRANSFORMS: dict[str, tuple[str, str, Callable[[Node], tuple[Node, ...]]]] = {
    "l": ("log", "log", lambda x: (Call("log", (x,)),)),
    "r": ("square root", "sqrt", lambda x: (Call("sqrt", (x,)),)),
    "q": ("quadratic", "quad", lambda x: (x, Call("I", (Chain((x, Number(2)), ("^",)),)))),
    "n": ("spline", "ns", lambda x: (Call("ns", (x, Number(3))),)),
    "c": ("centre", "ctr", lambda x: (Call("center", (x,)),)),
    "s": ("scale", "z", lambda x: (Call("scale", (x,)),)),
    "f": ("categories", "cat", lambda x: (Call("factor", (x,)),)),
    "b": ("lag", "lag", lambda x: (invocation("lag", (x,)),)),
    "d": ("difference", "diff", lambda x: (invocation("diff", (x,)),)),
    "o": ("original", "", lambda x: (x,)),
    "#": ("as numbers", "num", lambda x: (Call("as.numeric", (x,)),)),
}
FOR_RESPONSE = "lrcsdo#"
FOR_TEXT = "fbo#"
NEED_TIME = "bd"
LONGEST_MARK = 4
MARKS = {"I": "expr", "relevel": "ref", "factor": "cat", "log10": "log", "log1p": "log", "as.Date": "date"}


def forms(formula: Formula, column: str) -> tuple[Node, ...]:
    """The variables that stand for this column alone on the right side."""
    return tuple(variable for variable in formula.variables if _subject(variable) == column)


def base(formula: Formula, column: str) -> Node:
    """What a transform of numbers starts from: a column that the formula reads as numbers stays so."""
    (parsed,) = TRANSFORMS["#"][2](Name(column))
    used = any(parsed in variable.walk_lags() for variable in (formula.response, *formula.variables))
    return parsed if used else Name(column)


def is_used(formula: Formula, column: str) -> bool:
    """Whether the column is in any term, even if only lagged."""
    return any(column in variable.roots for variable in formula.variables)


def is_absorbed(formula: Formula, column: str) -> bool:
    return any(column in variable.roots for variable in formula.absorbed)


def mark(formula: Formula, column: str) -> str:
    """A word for how the column is transformed in the formula."""
    standing = (formula.response,) if column in formula.response.roots else forms(formula, column)
    if not standing:
        if is_absorbed(formula, column):
            return "abs"
        return "off" if any(column in offset.roots for offset in formula.offsets) else ""
    bases = (Name(column), base(formula, column))
    if standing == bases[:1]:
        return ""
    for _, word, make in TRANSFORMS.values():
        if word and standing in map(make, bases):
            return word
    last = standing[-1]
    if isinstance(last, Name) and last.shift:
        last = last.shift
    call = last.function if isinstance(last, Call) else "I"
    return MARKS.get(call, call if len(call) <= LONGEST_MARK else "expr")


def with_response(formula: Formula | None, column: str) -> Formula:
    if formula is None:
        return Formula(Name(column))
    return replace(_released(without(formula, column), column), response=Name(column))


def without(formula: Formula, column: str) -> Formula:
    return _with_terms(formula, (term for term in formula.terms if all(column not in v.roots for v in term)))


def toggled(formula: Formula, column: str) -> Formula:
    """Adding a column that is absorbed by itself releases it, since the model cannot have it twice."""
    if is_used(formula, column):
        return without(formula, column)
    _refuse_response(formula, column)
    effects = tuple(effect for effect in formula.effects if effect != (Name(column),))
    return _with_terms(replace(formula, effects=effects), [*formula.terms, (Name(column),)])


def absorbed(formula: Formula, column: str) -> Formula:
    """Absorb the column's effect in place of its own terms, or release it. Its interactions stay."""
    if is_absorbed(formula, column):
        return _released(formula, column)
    if column in formula.response.roots:
        raise _is_response(column)
    own = forms(formula, column)
    terms = (term for term in formula.terms if not all(variable in own for variable in term))
    return replace(_with_terms(formula, terms), effects=(*formula.effects, (Name(column),)))


def _released(formula: Formula, column: str) -> Formula:
    effects = (effect for effect in formula.effects if all(column not in v.roots for v in effect))
    return replace(formula, effects=tuple(effects))


def interacted(formula: Formula, first: str, second: str) -> Formula:
    _refuse_response(formula, first, second)
    a, b = (forms(formula, column) or (Name(column),) for column in (first, second))
    return _with_terms(formula, [*formula.terms, *zip(a), *zip(b), *product(a, b)])


def transformed(formula: Formula, column: str, key: str) -> Formula:
    name, _, make = TRANSFORMS[key]
    made = make(Name(column) if key in FOR_TEXT else base(formula, column))
    if column not in formula.response.roots:
        return _replaced(formula, column, made)
    if key == "b":  # the response's own past is a predictor
        return _with_terms(formula, [*formula.terms, (invocation("lag", (formula.response,)),)])
    if key not in FOR_RESPONSE:
        raise UserError(f"The response must stay one column of numbers, so '{name}' is for predictors only.")
    return replace(formula, response=made[0])


def with_variable(formula: Formula, column: str, variable: Node) -> Formula:
    """With `variable` wherever the column stood."""
    return _replaced(formula, column, (variable,))


def as_factor(formula: Formula, column: str, is_text: bool) -> Node:
    """The column as the factor whose reference level can be chosen."""
    _refuse_response(formula, column)
    variable = (forms(formula, column) or (Name(column),))[0]
    if isinstance(variable, Call) and variable.function in ("relevel", "C") and variable.arguments:
        variable = variable.arguments[0]
    return Call("factor", (variable,)) if isinstance(variable, Name) and not is_text else variable


def with_reference(formula: Formula, column: str, factor: Node, level: str | None) -> Formula:
    """None stands for the factor's own first level."""
    return with_variable(
        formula, column, factor if level is None else Call("relevel", (factor, String(level)))
    )


def _subject(variable: Node) -> str | None:
    names = [name for name in variable.roots if name not in CONSTANTS] or variable.roots
    return names[0] if len(names) == 1 else None


def _replaced(formula: Formula, column: str, new: tuple[Node, ...]) -> Formula:
    old = forms(formula, column)
    if not old:
        return _with_terms(formula, [*formula.terms, *zip(new)])
    choices = ([new if variable in old else (variable,) for variable in term] for term in formula.terms)
    return _with_terms(formula, (term for choice in choices for term in product(*choice)))


def _with_terms(formula: Formula, terms: Iterable[Term]) -> Formula:
    """Each term once, in the order, and with the names, that reading the written formula would give."""
    unique = sorted(dict.fromkeys(tuple(dict.fromkeys(term)) for term in terms), key=len)
    rank = {variable: i for i, variable in enumerate(dict.fromkeys(v for term in unique for v in term))}
    ordered = dict.fromkeys(tuple(sorted(term, key=rank.__getitem__)) for term in unique)
    return replace(formula, terms=tuple(ordered), removed=(), remarks=())


def _refuse_response(formula: Formula, *columns: str) -> None:
    for column in columns:
        if column in formula.response.roots and not is_used(formula, column):
            raise _is_response(column)


def _is_response(column: str) -> UserError:
    return UserError(f"{column} is the response.", "Make another variable the response first.")

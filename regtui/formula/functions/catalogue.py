"""Every function that a formula may call, under each of its names."""

from regtui.errors import UserError, suggestion
from regtui.formula.functions import calendar, choices, curves, factors, numeric, summaries, text
from regtui.formula.functions.declaring import DECLARED, Arguments, Function
from regtui.formula.syntax import SHIFTS, Call

SUBJECTS = (calendar, choices, curves, factors, numeric, summaries, text)  # each declares its own
FUNCTIONS = DECLARED
NAMES = (*FUNCTIONS, *SHIFTS)
ALIASES = {
    "as.factor": "factor", "as.character": "factor", "as.double": "as.numeric", "centre": "center",
    "where": "ifelse", "if_else": "ifelse", "maximum": "pmax", "minimum": "pmin", "ceil": "ceiling",
    "absolute": "abs", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "arcsinh": "asinh",
    "isnan": "is.na", "isin": "is.element", "fct_lump": "fct_lump_n", "substring": "substr",
}  # fmt: skip
ADVICE = {
    "ln": "The natural logarithm is log().",
    "cbind": "Fit one response at a time.",
    "s": "For a smooth curve, use a spline: ns(x, 4).",
    "l": "For the period before, write lag(x).",
    "d": "For the change since the period before, write diff(x).",
    "ordered": "For trends over the levels, write C(x, contr.poly).",
    "paste": "To combine columns, use interaction(a, b).",
    "paste0": "To combine columns, use interaction(a, b).",
}


def canonical(name: str) -> str:
    """The key in FUNCTIONS for any spelling of a function."""
    name = name.rpartition("::")[2].replace("numpy.", "np.", 1)
    name = name if name in FUNCTIONS else name.removeprefix("np.")
    return ALIASES.get(name, name)


def function_of(call: Call) -> Function:
    name = canonical(call.function)
    if name not in FUNCTIONS:
        hint = ADVICE.get(name) or suggestion(name, NAMES, "Functions")
        raise call.blame(UserError(f"There is no function named '{call.function}'.", hint))
    return FUNCTIONS[name]


def arguments_of(call: Call) -> Arguments:
    return function_of(call).arguments(call)

"""One script, in R or in Python, that repeats any number of models."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from regtui.codegen.intake import Intake
from regtui.codegen.page import comment, page
from regtui.codegen.plan import ScriptPlan, plans_for
from regtui.codegen.python import reading as python_reading
from regtui.codegen.python import script as python_script
from regtui.codegen.r import reading as r_reading
from regtui.codegen.r import script as r_script
from regtui.data.origin import Origin
from regtui.errors import UserError
from regtui.session.analysis import Analysis

MOST_MODELS = 500


class Language(NamedTuple):
    assign: str
    copy: str  # what makes a table of its own
    reading: Callable[[Intake], list[str]]
    model: Callable[[ScriptPlan, Intake], list[list[str]]]
    preamble: Callable[[str], list[list[str]]]  # from the rest of the script
    start: str  # the collection of fits
    keep: Callable[[str], str]


LANGUAGES = {
    "r": Language(
        assign="<-",
        copy="",
        reading=r_reading.reading,
        model=r_script.model,
        preamble=r_script.preamble,
        start="fits <- list()",
        keep=r_script.keep,
    ),
    "python": Language(
        assign="=",
        copy=".copy()",
        reading=python_reading.reading,
        model=python_script.model,
        preamble=python_script.preamble,
        start="fits = {}",
        keep=python_script.keep,
    ),
}


def script(analysis: Analysis, lang: str, others: Sequence[Analysis] = (), labels: Sequence[str] = ()) -> str:
    language = LANGUAGES.get(str(lang).lower())
    if language is None:
        raise UserError(f"regtui cannot write a script in '{lang}'.", f"Languages: {', '.join(LANGUAGES)}.")
    plans = _plans([analysis, *others], labels)
    if len(plans) == 1:
        (plan,) = plans
        intake = Intake(plan.base, plan.names_read)
        heading = ["# A linear model from regtui:", "#", *_description(plan)]
        body = [language.reading(intake), *language.model(plan, intake)]
    else:
        heading = [
            f"# {len(plans)} linear models from regtui.",
            "#",
            "# Each is printed, and kept in `fits`.",
        ]
        body = _several(plans, language)
    return page([heading, *language.preamble(page(body)), *body])


def _plans(analyses: Sequence[Analysis], labels: Sequence[str]) -> list[ScriptPlan]:
    if len(analyses) == 1:
        plans = plans_for(analyses[0], "")
    else:
        plans = []
        for number, each in enumerate(analyses, 1):
            label = each.state.label or (labels[number - 1] if number <= len(labels) else "")
            title = f"({number}) {label}" if label not in ("", f"({number})") else f"({number})"
            plans += plans_for(each, title)
    if len(plans) > MOST_MODELS:
        raise UserError(
            f"That is {len(plans):,} models, and a script may have at most {MOST_MODELS}.",
            "Keep fewer groups with --where.",
        )
    return plans


def _several(plans: Sequence[ScriptPlan], language: Language) -> list[list[str]]:
    """Each table is read once, and each model starts from a copy."""
    sharing: dict[Origin, list[ScriptPlan]] = {}
    for plan in plans:
        sharing.setdefault(plan.base.origin, []).append(plan)
    body, tables = [[language.start]], {}
    for number, (origin, users) in enumerate(sharing.items(), 1):
        intake = Intake(users[0].base, [name for plan in users for name in plan.names_read])
        tables[origin] = f"table_{number}", intake
        body.append([*language.reading(intake), f"table_{number} {language.assign} data"])
    for plan in plans:
        table, intake = tables[plan.base.origin]
        start = [*comment(f"---- {plan.title} ----"), *_description(plan)]
        body.append([*start, f"data {language.assign} {table}{language.copy}"])
        body += [*language.model(plan, intake), [language.keep(plan.title)]]
    return body


def _description(plan: ScriptPlan) -> list[str]:
    facts = [plan.analysis.state.formula, *plan.analysis.conditions()]
    return [line for fact in facts for line in comment(fact)]

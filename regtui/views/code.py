"""A script that repeats the fit without regtui."""

from regtui.codegen.python_script import python_script
from regtui.codegen.r_script import r_script
from regtui.errors import UserError
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Prose
from regtui.views.registry import Options

WRITERS = {"r": r_script, "python": python_script}


def script(analysis: Analysis, lang: str) -> str:
    writer = WRITERS.get(str(lang).lower())
    if writer is None:
        raise UserError(f"regtui cannot write a script in '{lang}'.", f"Languages: {', '.join(WRITERS)}.")
    analysis.cov  # noqa: B018 (a model that cannot be fitted gets its own error, not a script)
    if not analysis.model.solution.rank:
        raise UserError(
            "Every column of this model is zero, so there is nothing to repeat.", "Keep the intercept."
        )
    return writer(analysis)


def code(analysis: Analysis, options: Options) -> list[Block]:
    return [Prose(script(analysis, options.lang).rstrip("\n"), "code")]

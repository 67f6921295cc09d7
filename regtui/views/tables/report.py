"""Everything about a fit, for the Summary tab and the HTML report."""

from contextlib import suppress
from dataclasses import replace

from regtui.errors import UserError
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Prose, Table
from regtui.views.registry import VIEWS, Options
from regtui.views.tables.several.compare import model_labels
from regtui.views.tables.summary import note_blocks


def checks(analysis: Analysis, options: Options) -> list[Block]:
    """Each check that applies to this model."""
    blocks: list[Block] = []
    terms = len(analysis.formula.terms)
    for view in VIEWS.values():
        if view.kind == "check" and terms >= {"anova": 1, "vif": 2}.get(view.name, 0):
            with suppress(UserError):
                blocks += view(analysis, replace(options, x=""))
        if view.name == "anova" and (terms > 1 or (terms and analysis.model.kind.robust)):
            blocks += view(analysis, replace(options, type=2))
    return blocks


def everything(analysis: Analysis, options: Options) -> list[Block]:
    """The Summary tab. A contrast comes first, so that its answer is in view while it is typed."""
    if analysis.state.each:  # the checks would be of the pooled model
        return VIEWS["summary"](analysis, options)
    blocks: list[Block] = []
    if analysis.state.contrast:
        try:
            blocks += VIEWS["contrast"](analysis)
        except UserError as error:
            blocks.append(Prose(f"The contrast no longer fits: {error.message}", "warning"))
    # On screen, the formula and the data's name already stand above.
    summary = VIEWS["summary"](analysis, options)
    blocks += summary[2:] if options.small else summary
    if analysis.notes:
        blocks += [Prose("Notes", "heading"), *note_blocks(analysis.notes)]
    told = " ".join(analysis.conditions())  # under the summary, so the tables after it need not repeat it
    for block in checks(analysis, options):
        if isinstance(block, Table):
            block = replace(
                block, footer=[rest for line in block.footer if (rest := line.replace(told, "").strip())]
            )
        blocks.append(block)
    return blocks


def report(analysis: Analysis, options: Options) -> list[Block]:
    """With several models, their table comes first, and then each in full."""
    analyses = [analysis, *options.others]
    if len(analyses) == 1:
        return _in_full(analysis)
    blocks = [Prose("The models side by side", "heading"), *VIEWS["compare"](analysis, options)]
    for label, each in zip(options.labels or model_labels(analyses), analyses, strict=True):
        blocks += [Prose(f"{label}  {each.state.formula}", "heading"), *_in_full(each)[1:]]
    return blocks


def _in_full(analysis: Analysis) -> list[Block]:
    blocks = VIEWS["summary"](analysis)
    if analysis.notes:
        blocks += [Prose("Notes", "heading"), *note_blocks(analysis.notes)]
    blocks += [Prose("Intervals", "heading"), *VIEWS["tidy"](analysis)]
    for name in ("fit", "residuals", "qq", "scale-location", "leverage", "coefficients"):
        with suppress(UserError):
            blocks += VIEWS[name](analysis)
    blocks += checks(analysis, Options(folded=True))
    return [*blocks, Prose("To repeat this", "heading"), Prose(analysis.state.command(), "code")]

"""A script that repeats the fit, and any pinned ones, without regtui."""

from regtui.codegen.scripts import script
from regtui.session.analysis import Analysis, common_rows
from regtui.views.blocks import Block, Prose
from regtui.views.registry import Options


def code(analysis: Analysis, options: Options) -> list[Block]:
    first, *others = analyses = [analysis, *options.others]
    if others and options.table.common_rows:
        first, *others = common_rows(analyses)
    return [Prose(script(first, options.lang, others, options.labels).rstrip("\n"), "code")]

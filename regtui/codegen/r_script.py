"""A model as an R script, with lm() and, for robust errors, the sandwich package."""

from math import ceil, log10

from regtui.codegen.conditioning import DELICATE, collinearity
from regtui.codegen.fragments import Binding, Code
from regtui.codegen.intake import Intake, unreadable
from regtui.codegen.page import call, comment, heading, page
from regtui.codegen.r_expressions import HELPERS, R, identifier, quoted
from regtui.data.reading import SPACES
from regtui.errors import UserError
from regtui.formula.operators import COMPARISONS
from regtui.formula.parser import parse_expression, parse_formula
from regtui.formula.syntax import Call, Chain, Node, Number, Prefix
from regtui.formula.terms import DOT
from regtui.model.design.selection import Selection
from regtui.model.solve.fit import Model
from regtui.session.analysis import Analysis

LM_TOLERANCE = 1e-7
MOST_LEVELS_LISTED = 30
READERS = {
    "parquet": "arrow::read_parquet({})",
    "feather": "arrow::read_feather({})",
    "stata": "haven::as_factor(haven::read_dta({}))",
    "json": "jsonlite::fromJSON({})",
    "jsonl": "jsonlite::stream_in(file({}), verbose = FALSE)",
}
UTF8 = 'if (!l10n_info()[["UTF-8"]]) invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))'
ENGLISH = 'invisible(Sys.setlocale("LC_TIME", "C"))  # the dates are in English'


def r_script(analysis: Analysis) -> str:
    intake, model, helpers = Intake(analysis), analysis.model, set[str]()
    whole = R(intake, Selection(analysis.store), helpers)
    r = R(intake, analysis.selection, helpers)
    reading, rows = _reading(intake, whole), _rows(analysis, whole)
    fit, report = _fit(analysis, r), _report(analysis, r)
    body = [reading, rows + [_ordering(r, name) for name in r.factors], fit, report]
    foreign = intake.reading.encoding not in ("", "utf-8") or "number" in helpers
    setup = [
        *(
            f"library({name})"
            for name in ["splines"] * ("splines" in helpers) + ["lmtest", "sandwich"] * model.kind.robust
        ),
        UTF8 * (foreign or not all(line.isascii() for lines in body for line in lines)),
        ENGLISH * ("English" in helpers),
    ]
    return page(
        [heading(analysis), setup, *([text] for name, text in HELPERS.items() if name in helpers), *body]
    )


def _reading(intake: Intake, r: R) -> list[str]:
    remark, path = intake.location()
    reading, file = intake.reading, quoted(path)
    if intake.format == "text":
        reader = _text_reader(intake, file)
    elif intake.format == "excel":
        if path.lower().endswith((".ods", ".xlsb")):
            raise unreadable("this kind of workbook in R")
        reader = call("as.data.frame", _sheet_reader(intake, file))
    else:
        reader = call("as.data.frame", READERS[intake.format].format(file))
    lines = [*remark, f"data <- {reader}"]
    if reading.untidy:
        lines.append(f"names(data) <- {r.vector(intake.source.names)}")
        lines.append(
            'data <- data[rowSums(sapply(data, grepl, pattern = "[[:alnum:]]")) > 0, , drop = FALSE]'
        )
    if reading.footer:
        lines.append(f"data <- head(data, -{reading.footer})  # totals or footnotes")
    if reading.untidy:
        lines.append(f"stopifnot(nrow(data) == {intake.source.rows})")
    for name, field in intake.fields.items():
        if not intake.plain or field.kind in ("date", "logical"):
            cells = f"data${identifier(name)}"
            lines.append(f"{cells} <- {r.converted(field, field.kind, cells)}")
    return lines


def _text_reader(intake: Intake, file: str) -> str:
    reading = intake.reading
    if reading.compression == "zip":
        file = f"unzip({file}, exdir = tempdir())[1]"
    sep = {SPACES: '""', "\t": '"\\t"'}.get(intake.separator) or quoted(intake.separator)
    encoding = reading.encoding.upper().replace("-LE", "LE").replace("-BE", "BE")
    recode = f"fileEncoding = {quoted(encoding)}" * (encoding not in ("", "UTF-8"))
    if reading.untidy:
        fields = f'rep(list(""), {intake.margin + len(intake.source.names)})'
        layout = (f"sep = {sep}", r'quote = "\""', f"skip = {intake.above}" * bool(intake.above))
        lenient = "fill = TRUE, flush = TRUE, na.strings = character(), quiet = TRUE"
        return (
            call("as.data.frame", call("scan", file, fields, *layout, lenient, recode))
            + "[-1]" * intake.margin
        )
    types: tuple[str, ...]
    if intake.plain:
        types = (
            'dec = ","' * (reading.decimal == ","),
            'na.strings = c("", "NA")' * any(field.gaps for field in intake.fields.values()),
        )
    else:
        types = ('colClasses = "character"', "na.strings = character()")
    skip = f"skip = {reading.skipped}" * bool(reading.skipped)
    types += ("row.names = 1" * reading.row_numbers,)
    return call(
        "read.csv", file, f"sep = {sep}" * (sep != '","'), skip, *types, "check.names = FALSE", recode
    )


def _sheet_reader(intake: Intake, file: str) -> str:
    if intake.reading.untidy:
        first, last = intake.margin + 1, intake.margin + len(intake.source.names)
        corners = f"readxl::cell_limits(c({intake.above + 1}, {first}), c(NA, {last}))"
        place = f'range = {corners}, col_names = FALSE, .name_repair = "minimal"'
    else:
        place = f"skip = {intake.reading.skipped}" * bool(intake.reading.skipped)
    return call(
        "readxl::read_excel", file, f"sheet = {quoted(intake.reading.sheet)}", place, "guess_max = 1e6"
    )


def _rows(analysis: Analysis, r: R) -> list[str]:
    """The filter sees every row, even those that are then excluded."""
    where, excluded = analysis.selection.where, r.vector(map(float, sorted(analysis.state.excluded)))
    if not where:
        return [f"data <- data[-{excluded}, , drop = FALSE]"] * bool(analysis.state.excluded)
    node = parse_expression(where)
    test = r.code(node if r.kind(node) == "logical" else Chain((node, Number(1)), ("==",)))
    if not analysis.state.excluded:
        return [f"data <- subset(data, {test})"]
    return [
        f"passing <- which(with(data, {test}))",
        f"data <- data[setdiff(passing, {excluded}), , drop = FALSE]",
    ]


def _ordering(r: R, name: str) -> str:
    """R's own order of levels depends on the locale, but for the radix sort, which goes by code point."""
    levels, column = r.factors[name], f"data${identifier(name)}"
    by_code = len(levels) > MOST_LEVELS_LISTED and levels == sorted(levels) and "".join(levels).isascii()
    order = f'sort(unique({column}), method = "radix")' if by_code else r.vector(levels)
    return f"{column} <- factor({column}, levels = {order})"


def _formula(analysis: Analysis, r: R) -> str:
    formula, levels = analysis.formula, analysis.model.layout.levels
    written = {
        node: r.variable(node, list(levels[node]) if node in levels else None) for node in formula.variables
    }
    if len(set(written.values())) < len(written):
        raise UserError(
            "The formula has one variable under two spellings, which R would merge.", "Leave one out."
        )
    right = parse_formula(analysis.state.formula)[1]
    # R drops rows that lack a variable even if it was taken out again, and its '.' includes the row label.
    if formula.removed or formula.remarks or DOT in right.walk():
        right = parse_formula(str(formula))[1]

    def spelt(node: Node) -> str:
        if node in written:
            return written[node]
        match node:
            case Prefix("(", Chain() | Prefix() as test) if _is_test(test):
                return written[Call("I", (test,))]
            case Prefix(sign, inner):
                return sign + spelt(inner) + ")" * (sign == "(")
            case Chain(operands):
                rest = ((op if op in ":^" else f" {op} ") + spelt(operand) for op, operand in node.links())
                return spelt(operands[0]) + "".join(rest)
        return str(node)

    return f"{r.variable(formula.response)} ~ {spelt(right)}"


def _is_test(node: Chain | Prefix) -> bool:
    """In brackets, a comparison is a variable, as if it stood in I()."""
    return node.operator == "!" if isinstance(node, Prefix) else node.operators[0] in (*COMPARISONS, "&")


def _fit(analysis: Analysis, r: R) -> list[str]:
    model = analysis.model
    weighting, wanted = model.sample.weighting, []
    weights = r.code(Call("as.numeric", (weighting,))) if weighting else None
    if weighting and r.kind(weighting) == "logical":
        weights = Code(f"as.numeric({weights})")
    if weights and model.sample.weightless:
        wanted.append(f"{weights.within(Binding.SUM)} > 0")
    if model.clustering and r.gaps(model.clustering):
        wanted.append(f"!is.na({r.code(model.clustering)})")
    tolerance = 10.0 ** -ceil(log10(collinearity(model)) + 1)
    strict = tolerance < LM_TOLERANCE
    options = [f"weights = {weights}" * bool(weights), f"subset = {' & '.join(wanted)}" * bool(wanted)]
    doubt = strict or model.solution.rank < model.layout.width
    return [
        *comment("The columns are nearly collinear, and by default lm() would drop one.") * strict,
        "fit <- "
        + call("lm", _formula(analysis, r), "data = data", *options, f"tol = {tolerance:g}" * strict),
        call("stopifnot", f"nobs(fit) == {model.n}", f"fit$rank == {model.solution.rank}" * doubt)
        + "  # as in regtui",
    ]


def _report(analysis: Analysis, r: R) -> list[str]:
    model, level = analysis.model, f"level = {analysis.state.level}"
    if not model.kind.robust:
        return ["print(summary(fit))", f"print(confint(fit, {level}))"]
    lines = comment(f"Standard errors: {analysis.cov.description.replace('–', '-')}.")
    if model.clustering:
        lines.append("used <- rownames(data) %in% rownames(fit$model)")
        lines.append(f"clusters <- factor(with(data, {r.code(model.clustering)})[used])")
    if collinearity(model) < DELICATE:
        lines.append(f"V <- {_sandwich(model, 'fit')}")
    else:
        lines += [
            *comment("A sandwich of nearly collinear columns loses its digits, so use orthonormal ones."),
            "X <- model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]",
            "back <- backsolve(qr.R(fit$qr), diag(fit$rank), k = fit$rank)",
            "rownames(back) <- colnames(X)",
            "refit <- lm(resid(fit) ~ 0 + I(X %*% back), weights = weights(fit))",
            f"V <- back %*% {_sandwich(model, 'refit')} %*% t(back)",
        ]
    inference = ["fit", "vcov. = V", "df = nlevels(clusters) - 1" * bool(model.clustering)]
    return [*lines, f"print({call('coeftest', *inference)})", f"print({call('coefci', *inference, level)})"]


def _sandwich(model: Model, fit: str) -> str:
    if model.clustering:
        return f'vcovCL({fit}, cluster = clusters, type = "HC1")'
    if model.kind.name == "HAC":
        return f"NeweyWest({fit}, lag = {model.kind.lags}, prewhite = FALSE, adjust = TRUE)"
    return f'vcovHC({fit}, type = "{model.kind.name}")'

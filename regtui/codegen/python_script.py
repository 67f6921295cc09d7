"""A model as a Python script for statsmodels.

The design is built column by column. statsmodels' formulas would be run as Python, and differ from R's in
their operators, in the order and coding of columns, and in what they do with an aliased one.
"""

import builtins
import keyword
import re
from functools import reduce
from itertools import count, groupby

from regtui.codegen.conditioning import DELICATE, collinearity, condition
from regtui.codegen.intake import Intake
from regtui.codegen.page import call, comment, heading, page
from regtui.codegen.python_expressions import HELPERS, Python, quoted
from regtui.data.reading import SPACES
from regtui.errors import listing
from regtui.formula.parser import parse_expression
from regtui.formula.syntax import Name, Node
from regtui.model.design.layout import INTERCEPT
from regtui.model.design.selection import Selection
from regtui.model.solve.fit import Model
from regtui.session.analysis import Analysis

# Above this, statsmodels' pseudo-inverse starts to lose digits, and then to miscount the rank.
ILL_CONDITIONED = 1e9
READERS = {
    "parquet": "pd.read_parquet({}).reset_index()",
    "feather": "pd.read_feather({}).reset_index()",
    "stata": "pd.read_stata({})",
    "json": "pd.read_json({}, dtype=False, precise_float=True)",
    "jsonl": "pd.read_json({}, lines=True, dtype=False, precise_float=True)",
}
OWN_NAMES = {"np", "pd", "sm", "BSpline", "data", "X", "y", "weights", "clusters", "used", "fit", "Q", "R"}
TAKEN = {*OWN_NAMES, *HELPERS, *keyword.kwlist, *dir(builtins)}


def python_script(analysis: Analysis) -> str:
    intake, helpers = Intake(analysis), set[str]()
    whole = Python(intake, Selection(analysis.store), helpers)
    python = Python(intake, analysis.selection, helpers)
    body = [
        _reading(intake, whole) + _rows(analysis, whole),
        _Design(analysis.model, python).lines(),
        _sample(analysis.model, python),
        _fit(analysis),
    ]
    imports = ["import numpy as np", "import pandas as pd", "import statsmodels.api as sm"]
    imports += ["from scipy.interpolate import BSpline"] * bool(helpers & {"bs", "ns"})
    definitions = [text for name, text in HELPERS.items() if name in helpers]
    defined = ["\n" + "\n\n\n".join(definitions) + "\n"] * bool(definitions)
    text = page([heading(analysis), imports, defined, *body])
    return text if "np." in text else text.replace("import numpy as np\n", "", 1)


def _reading(intake: Intake, python: Python) -> list[str]:
    remark, path = intake.location()
    reading = intake.reading
    laid_out = intake.format in ("text", "excel")
    reader = _table_reader(intake, python, path) if laid_out else READERS[intake.format].format(quoted(path))
    lines = [*remark, f"data = {reader}"]
    if reading.untidy:
        lines.append('filled = data.apply(lambda cells: cells.str.contains(r"\\w", na=False))')
        lines.append("data = data[filled.any(axis=1)].reset_index(drop=True)")
    if reading.footer:
        lines.append(f"data = data.head(-{reading.footer}).copy()  # totals or footnotes")
    if reading.untidy:
        lines.append(f"assert len(data) == {intake.source.rows}")
    for name, field in intake.fields.items():
        if not intake.plain or field.kind in ("date", "logical"):
            lines.append(f"{python.column(name)} = {python.converted(field, field.kind)}")
    return lines


def _table_reader(intake: Intake, python: Python, path: str) -> str:
    reading, names = intake.reading, intake.source.names
    if reading.untidy:
        columns = f"usecols=range({intake.margin}, {intake.margin + len(names)})"
        layout = [
            f"skiprows={intake.above}" * bool(intake.above),
            "header=None",
            f"names={python.vector(names)}",
            columns,
        ]
    else:
        layout = [f"skiprows={reading.skipped}" * bool(reading.skipped)]
    if intake.plain:
        numbers = [
            f"{quoted(name)}: float" for name, field in intake.fields.items() if field.kind == "number"
        ]
        layout += ['decimal=","' * (reading.decimal == ","), f"dtype={{{', '.join(numbers)}}}"]
    else:
        layout += ["dtype=str", "keep_default_na=False"]
    if intake.format == "excel":
        return call(
            "pd.read_excel", quoted(path), f"sheet_name={quoted(reading.sheet)}", *layout, 'engine="calamine"'
        )
    sep = 'r"\\s+"' if intake.separator == SPACES else quoted(intake.separator)
    return call(
        "pd.read_csv",
        quoted(path),
        f"sep={sep}" * (sep != '","'),
        f"encoding={quoted(reading.encoding)}" * (reading.encoding not in ("", "utf-8")),
        f"compression={quoted(reading.compression)}" * bool(reading.compression),
        "skipinitialspace=True" * (reading.untidy and intake.separator not in (SPACES, "\t")),
        *layout,
    )


def _rows(analysis: Analysis, python: Python) -> list[str]:
    where, excluded = analysis.selection.where, sorted(analysis.state.excluded)
    lines = [f"data = data[{python.passing(parse_expression(where))}]"] if where else []
    if excluded:
        lines.append(f"data = data[~(data.index + 1).isin({excluded})]  # rows count from 1")
    return lines


class _Design:
    """X, with R's columns in R's order. Each variable that takes any work gets a line and a name."""

    def __init__(self, model: Model, python: Python) -> None:
        self.model, self.python = model, python
        self.names: dict[str, str] = {}  # from the code for a variable's columns

    def lines(self) -> list[str]:
        layout, parts = self.model.layout, []
        for plain, terms in groupby(layout.choices, lambda term: len(term) == 1 and self._is_plain(term[0])):
            if plain:
                parts.append(self._selected(*(term[0] for term in terms)))
                continue
            for term in terms:
                blocks = map(self._block, term, layout.choices[term])
                parts.append(reduce(lambda a, b: call(self.python.helper("cross"), a, b), blocks))
        lines = [f"{name} = {code}" for code, name in self.names.items()]
        joined = f"pd.concat([{', '.join(parts)}], axis=1)" if parts else "pd.DataFrame(index=data.index)"
        lines.append(f"X = {parts[0] if len(parts) == 1 else joined}")
        if self.model.formula.intercept:
            lines.append(f"X.insert(0, {quoted(INTERCEPT)}, 1.0)")
        return lines

    def _is_plain(self, node: Node) -> bool:
        python = self.python
        return (
            isinstance(node, Name)
            and node not in self.model.layout.levels
            and python.code(node).text == python.column(node.name)
        )

    def _selected(self, *nodes: Node) -> str:
        return f"data[{self.python.vector(node.names[0] for node in nodes)}]"

    def _block(self, node: Node, chosen: range) -> str:
        if self._is_plain(node):
            return self._selected(node)
        python, label = self.python, quoted(str(node))
        if (levels := self.model.layout.levels.get(node)) is not None:
            values, whole = (
                python.vector(python.constants(node, levels)),
                "reference=False" * (chosen.start == 0),
            )
            code = call(python.helper("dummies"), python.code(python.bare(node)).text, label, values, whole)
        elif python.kind(node) == "basis":
            labels = (
                python.vector(f"{node}{index + 1}" for index in chosen) if len(chosen) > 1 else f"[{label}]"
            )
            code = f"{python.code(node)}.set_axis({labels}, axis=1).reindex(data.index)"
        else:
            code = f"{python.code(node).within()}.to_frame({label})"
        if code not in self.names:
            self.names[code] = self._fresh(str(node))
        return self.names[code]

    def _fresh(self, label: str) -> str:
        stem = "_".join(re.findall("[A-Za-z0-9]+", label))[:24].lstrip("0123456789_").rstrip("_") or "term"
        candidates = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        return next(name for name in candidates if name not in TAKEN and name not in self.names.values())


def _sample(model: Model, python: Python) -> list[str]:
    lines, complete = [f"y = {python.number(model.formula.response)}"], ["y.notna()", "X.notna().all(axis=1)"]
    if weighting := model.sample.weighting:
        lines.append(f"weights = {python.number(weighting)}")
        complete.append("(weights > 0)")
    if model.clustering:
        lines.append(f"clusters = {python.code(model.clustering)}")
        complete.append("clusters.notna()")
    lines += [f"used = {' & '.join(complete)}", f"assert used.sum() == {model.n}  # as in regtui"]
    if aliased := model.solution.aliasing[0].tolist():
        lines += comment(
            f"Aliased with earlier columns: {listing(model.layout.names[at] for at in aliased)}."
        )
        lines.append(f"X = X.iloc[:, np.delete(range(X.shape[1]), {aliased})]")
    return lines


def _fit(analysis: Analysis) -> list[str]:
    model, kind = analysis.model, analysis.model.kind
    alpha = f"alpha={1 - analysis.state.level:.12g}"
    delicate = collinearity(model) > DELICATE or condition(model) > ILL_CONDITIONED
    columns = "Q" if delicate else "X[used]"
    setup = (
        call("sm.WLS", "y[used]", columns, "weights[used]")
        if model.sample.weighting
        else call("sm.OLS", "y[used]", columns)
    )
    details = {
        "cluster": '{"groups": pd.factorize(clusters[used])[0]}',
        "HAC": f'{{"maxlags": {kind.lags}, "use_correction": True}}',
    }.get(kind.name)
    errors = [f'cov_type="{kind.name}"', f"cov_kwds={details}" * bool(details), "use_t=True"] * kind.robust
    fit = f"fit = {setup}.{call('fit', *errors)}"
    if not delicate:
        return [fit, f"print(fit.summary(yname={quoted(str(model.formula.response))}, {alpha}))"]
    return [
        *comment("X is ill-conditioned, so fit orthonormal columns and take their coefficients back to X's."),
        "Q, R = np.linalg.qr(X[used])",
        fit,
        "coefficients = fit.t_test(np.linalg.inv(R))",
        f"print(coefficients.summary(xname=list(X), {alpha}))",
    ]

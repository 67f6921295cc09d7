"""The lines of Python that read the data, and give each column the type that regtui gave it."""

from regtui.codegen.fragments import Code
from regtui.codegen.intake import LAID_OUT, Field, Intake, unreadable
from regtui.codegen.page import call
from regtui.codegen.python.expressions import Python, quoted
from regtui.codegen.translation import NO_ROWS
from regtui.data.reading import SPACES

READERS = {
    "parquet": "pd.read_parquet({}).reset_index()",
    "feather": "pd.read_feather({}).reset_index()",
    "json": "pd.read_json({}, dtype=False, precise_float=True)",
    "jsonl": "pd.read_json({}, lines=True, dtype=False, precise_float=True)",
}
READSTAT = {"stata": "read_dta", "spss": "read_sav", "sas": "read_sas7bdat", "xport": "read_xport"}


def reading(intake: Intake) -> list[str]:
    python = Python(NO_ROWS)
    lines, path = intake.location()
    found = intake.reading
    if intake.format in LAID_OUT:
        lines.append(f"data = {_table_reader(intake, python, path)}")
    elif intake.format in READSTAT:
        reader = f"pyreadstat.{READSTAT[intake.format]}"
        lines.append(f"data, about = {reader}({quoted(path)}, disable_datetime_conversion=True)")
        if dates := [name for name, field in intake.fields.items() if field.kind == "date"]:
            lines.append(f"dates = {python.vector(dates)}")
            lines.append(f"data[dates] = {reader}({quoted(path)}, usecols=dates)[0][dates].astype(str)")
    elif intake.format in READERS:
        lines.append(f"data = {READERS[intake.format].format(quoted(path))}")
    else:
        raise unreadable(f"{intake.format} files in Python")
    if found.untidy:
        lines.append('filled = data.apply(lambda cells: cells.str.contains(r"\\w", na=False))')
        lines.append("data = data[filled.any(axis=1)].reset_index(drop=True)")
    if intake.source.origin.max_rows is not None:
        lines.append(f"data = data.head({intake.rows})")
    elif found.footer:
        lines.append(f"data = data.head(-{found.footer})  # totals or footnotes")
    if found.untidy or found.footer:
        lines.append(f"assert len(data) == {intake.rows}")
    for field in intake.fields.values():
        lines += _typing(intake, field, python)
    if intake.stack:
        lines += [
            f"long = data[{python.vector(intake.stack)}].stack()",
            "data = data.loc[long.index.get_level_values(0)].reset_index(drop=True)",
            'data["name"], data["value"] = long.index.get_level_values(1), long.array',
        ]
    return lines


def _typing(intake: Intake, field: Field, python: Python) -> list[str]:
    cells, lines = python.column(field.name), []
    if field.codes:
        return [f"{cells} = {python.mapped(Code(cells), [*field.codes], [*field.levels])}"]
    if intake.format in READSTAT and field.kind == "text":
        lines.append(
            f"{cells} = {cells}.replace(about.variable_value_labels.get({quoted(field.name)}, {{}}))"
        )
    if not intake.plain or field.kind in ("date", "logical"):
        lines.append(f"{cells} = {python.converted(field, field.kind, cells)}")
    if field.missing_numbers:
        lines.append(f"{cells} = {cells}.replace({python.vector(field.missing_numbers)}, np.nan)")
    return lines


def _table_reader(intake: Intake, python: Python, path: str) -> str:
    found, names, options = intake.reading, intake.source.names, []
    if skipped := intake.above if found.untidy else found.skipped:
        options.append(f"skiprows={skipped}")
    if found.untidy:
        columns = f"usecols=range({intake.margin}, {intake.margin + len(names)})"
        options += ["header=None", f"names={python.vector(names)}", columns]
    elif intake.source.origin.max_rows is not None:
        options.append(f"nrows={intake.rows}")
    if intake.plain:
        numbers = [
            f"{quoted(name)}: float" for name, field in intake.fields.items() if field.kind == "number"
        ]
        options.append(f"dtype={{{', '.join(numbers)}}}")
    else:
        options += ["dtype=str", "keep_default_na=False"]
    if intake.format == "excel":
        return call(
            "pd.read_excel", quoted(path), f"sheet_name={quoted(found.sheet)}", *options, 'engine="calamine"'
        )
    if intake.separator != ",":
        options.append('sep=r"\\s+"' if intake.separator == SPACES else f"sep={quoted(intake.separator)}")
    if intake.plain and found.decimal == ",":
        options.append('decimal=","')
    if found.encoding not in ("", "utf-8"):
        options.append(f"encoding={quoted(found.encoding)}")
    if found.compression:
        options.append(f"compression={quoted(found.compression)}")
    if found.untidy and intake.separator not in (SPACES, "\t"):
        options.append("skipinitialspace=True")
    return call("pd.read_csv", quoted(path), *options)

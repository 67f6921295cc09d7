"""The lines of R that read the data, and give each column the type that regtui gave it."""

from regtui.codegen.fragments import Code
from regtui.codegen.intake import STATISTICAL, Field, Intake, unreadable
from regtui.codegen.page import call
from regtui.codegen.r.expressions import R, identifier, quoted
from regtui.codegen.translation import NO_ROWS
from regtui.data.reading import SPACES

READERS = {
    "parquet": "arrow::read_parquet({})",
    "feather": "arrow::read_feather({})",
    "stata": "haven::read_dta({})",
    "spss": "haven::read_sav({})",
    "sas": "haven::read_sas({})",
    "xport": "haven::read_xpt({})",
    "rds": "readRDS({})",
    "json": "jsonlite::fromJSON({})",
    "jsonl": "jsonlite::stream_in(file({}), verbose = FALSE)",
}


def reading(intake: Intake) -> list[str]:
    r = R(NO_ROWS)
    lines, path = intake.location()
    file, found = quoted(path), intake.reading
    if intake.format == "text":
        lines.append(f"data <- {_text_reader(intake, file)}")
    elif intake.format == "excel":
        lines.append(f"data <- as.data.frame({_sheet_reader(intake, path)})")
    else:
        lines.append(f"data <- as.data.frame({READERS[intake.format].format(file)})")
    if found.untidy:
        lines.append(f"names(data) <- {r.vector(intake.source.names)}")
        lines.append(
            'data <- data[rowSums(sapply(data, grepl, pattern = "[[:alnum:]]")) > 0, , drop = FALSE]'
        )
    if intake.source.origin.max_rows is not None:
        lines.append(f"data <- head(data, {intake.rows})")
    elif found.footer:
        lines.append(f"data <- head(data, -{found.footer})  # totals or footnotes")
    if found.untidy or found.footer:
        lines.append(f"stopifnot(nrow(data) == {intake.rows})")
    for field in intake.fields.values():
        lines += _typing(intake, field, r)
    if intake.stack:
        lines += [
            f"stacked <- {r.vector(intake.stack)}",
            "value <- c(t(data[stacked]))",
            "data <- data[rep(seq_len(nrow(data)), each = length(stacked)), , drop = FALSE]",
            "data$name <- stacked",
            "data$value <- value",
        ]
    return lines


def _typing(intake: Intake, field: Field, r: R) -> list[str]:
    cells, lines = f"data${identifier(field.name)}", []
    if field.codes:
        return [f"{cells} <- {r.mapped(Code(f'as.numeric({cells})'), [*field.codes], [*field.levels])}"]
    if intake.format in STATISTICAL and field.kind == "text":
        lines.append(f"{cells} <- as.character(haven::as_factor({cells}))")
    if intake.format in STATISTICAL and field.kind == "date" and not field.date_format:
        lines.append(f'stopifnot(inherits({cells}, c("Date", "POSIXct")))')
    if not intake.plain or field.kind in ("date", "logical"):
        lines.append(f"{cells} <- {r.converted(field, field.kind, cells)}")
    if field.missing_numbers:
        lines.append(f"{cells}[{cells} %in% {r.vector(field.missing_numbers)}] <- NA")
    return lines


def _text_reader(intake: Intake, file: str) -> str:
    found, most = intake.reading, intake.source.origin.max_rows
    if found.compression == "zip":
        file = f"unzip({file}, exdir = tempdir())"
    separator = {SPACES: '""', "\t": '"\\t"'}.get(intake.separator) or quoted(intake.separator)
    options = [] if intake.separator == "," and not found.untidy else [f"sep = {separator}"]
    if skipped := intake.above if found.untidy else found.skipped:
        options.append(f"skip = {skipped}")
    if found.encoding not in ("", "utf-8"):
        encoding = found.encoding.upper().replace("-LE", "LE").replace("-BE", "BE")
        options.append(f"fileEncoding = {quoted(encoding)}")
    if found.untidy:
        fields = f'rep(list(""), {intake.margin + len(intake.source.names)})'
        lenient = r'quote = "\"", fill = TRUE, flush = TRUE, na.strings = character(), quiet = TRUE'
        table = call("as.data.frame", call("scan", file, fields, *options, lenient))
        return f"{table}[-(1:{intake.margin})]" if intake.margin else table
    if most is not None:
        options.append(f"nrows = {intake.rows}")
    if not intake.plain:
        options += ['colClasses = "character"', "na.strings = character()"]
    elif any(field.gaps for field in intake.fields.values()):
        options.append('na.strings = c("", "NA")')
    if intake.plain and found.decimal == ",":
        options.append('dec = ","')
    if found.row_numbers:
        options.append("row.names = 1")
    return call("read.csv", file, *options, "check.names = FALSE")


def _sheet_reader(intake: Intake, path: str) -> str:
    if not path.lower().endswith((".xlsx", ".xlsm", ".xls")) and intake.source.path:
        raise unreadable("this kind of workbook in R")
    found, options = intake.reading, [f"sheet = {quoted(intake.reading.sheet)}", "guess_max = 1e6"]
    if found.untidy:
        first, last = intake.margin + 1, intake.margin + len(intake.source.names)
        corners = f"readxl::cell_limits(c({intake.above + 1}, {first}), c(NA, {last}))"
        options += [f"range = {corners}", "col_names = FALSE", '.name_repair = "minimal"']
    elif found.skipped:
        options.append(f"skip = {found.skipped}")
    return call("readxl::read_excel", quoted(path), *options)

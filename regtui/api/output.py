"""What Python gets back from a view: a DataFrame, or text that can be had in other formats too."""

import os
import shutil
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from regtui.data.columns import Column, copy_of
from regtui.data.formats.frames import frame_of
from regtui.errors import UserError
from regtui.render.export import export, format_for_file, formats_for, records_of, write
from regtui.render.lines import Viewport
from regtui.session.writing import refuse_data, replacing
from regtui.views.blocks import Block, Cells, Columns
from regtui.work import on_all_cores


class Output(str):
    """Text to print, which can also be had in another format."""

    blocks: Sequence[Block]
    _locations: Sequence[str]

    def __new__(
        cls, blocks: Sequence[Block], locations: Sequence[str], width: int = 0, height: int = 20
    ) -> "Output":
        """`locations` are those of the data, which `save` must not write over."""
        width = width or max(80, shutil.get_terminal_size().columns)
        viewport = Viewport(max(20, width), max(5, height), colour=False)
        text = super().__new__(cls, "".join(export(blocks, "text", viewport)).rstrip("\n"))
        text.blocks, text._locations = blocks, locations
        return text

    def __repr__(self) -> str:
        return str(self)

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)

    def to(self, format: str) -> str:
        """As text, csv, json, markdown, html, latex or, for a chart, svg."""
        if format == "docx":
            raise UserError("A Word document is not text.", 'Write .save("table.docx").')
        return "".join(export(self.blocks, format, Viewport(colour=False)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file in the format of its name, which may be any that `to` has, or Word's .docx."""
        path = os.fspath(path)
        format = format_for_file(path)
        refuse_data(path, self._locations)
        with replacing(path) as file:
            advice = write(self.blocks, format, file, Viewport(colour=False), os.path.basename(path))
        for text in advice:
            warnings.warn(text, stacklevel=2)

    def frame(self) -> pd.DataFrame:
        """Its first table or, for a chart, what is plotted."""
        return frame_of_blocks(self.blocks)


def frame_of_blocks(blocks: Sequence[Block]) -> pd.DataFrame:
    if "csv" not in formats_for(blocks):
        raise UserError("There is no table here.")
    frames = [_frame(batch) for batch in records_of(blocks).every_batch()]
    return frames[0] if len(frames) == 1 else pd.concat(frames, ignore_index=True)


def _frame(columns: Columns) -> pd.DataFrame:
    cells = list(columns.values())
    copies = on_all_cores([partial(_copy, each) for each in cells], len(cells[0]))
    return pd.DataFrame(dict(zip(columns, copies, strict=True)), copy=False)


def _copy(cells: Cells) -> Any:
    """So that editing the result cannot reach the fit."""
    if isinstance(cells, Column):
        return frame_of({"": cells})[""]
    return copy_of(cells) if isinstance(cells, np.ndarray) else pd.array(cells, dtype="str")

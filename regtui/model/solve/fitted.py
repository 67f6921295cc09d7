"""Some of the rows in use, with what the fit makes of each."""

from typing import Any


class FittedRows:
    def __init__(self, model: Any) -> None:
        self._model, self.design = model, model.solution.design

    def __getattr__(self, name: str) -> Any:
        model = self._model
        return getattr(model if hasattr(type(model), name) or name == "y" else model.sample, name)

"""`scipy.special`, imported in half its usual time.

It touches every submodule of numpy, and so would load two large ones that nothing here uses. They are put in
place unloaded, and load themselves if anyone ever looks inside.
"""

import sys
from importlib import util

import numpy as np


def _defer(name: str) -> None:
    spec = None if f"numpy.{name}" in sys.modules else util.find_spec(f"numpy.{name}")
    if spec and spec.loader:
        spec.loader = util.LazyLoader(spec.loader)
        sys.modules[spec.name] = module = util.module_from_spec(spec)
        setattr(np, name, module)
        spec.loader.exec_module(module)


_defer("f2py")
_defer("testing")

from scipy import special as special  # noqa: E402 (only now are the two in place)

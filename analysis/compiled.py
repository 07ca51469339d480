"""The decorators for hot loops, and the array types that those take."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_Function = TypeVar("_Function", bound=Callable[..., Any])


@cache
def _version() -> str:
    # Numba notices a change to a kernel's own file, but not to the kernels that it calls.
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    compiled = b"".join(source for source in sources if b"kernel" in source)
    return hashlib.sha256(compiled).hexdigest()[:12]


def _compile(function: _Function, fastmath: set[str], **options: Any) -> _Function:
    # Numba would cache inside the installed package. It reads the folder while decorating.
    config: Any = numba.config
    chosen = config.CACHE_DIR
    config.CACHE_DIR = str(Path(chosen or user_cache_path("beyond-nse")) / "compiled" / _version())
    try:
        jit = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=fastmath, **options)
        return cast(_Function, jit(function))
    finally:
        config.CACHE_DIR = chosen


def kernel(function: _Function) -> _Function:
    """Compile a loop, keeping the order of its arithmetic."""
    return _compile(function, {"contract"})


def reduction(function: _Function) -> _Function:
    """Compile a loop whose sums may be reordered, so that it runs on vectors. NaN is respected."""
    return _compile(function, {"contract", "reassoc", "nsz"})


def inlined(function: _Function) -> _Function:
    """Compile a step into the kernel that calls it, so that the caller's loop runs on vectors."""
    return _compile(function, {"contract"}, forceinline=True)

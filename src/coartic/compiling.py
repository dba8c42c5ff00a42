"""Compiling kernels with Numba."""

import logging
from collections.abc import Callable
from typing import Any

from numba import njit
from numba.core import event


class _Announcer(event.Listener):
    """Numba raises this event only for what is not in its cache."""

    has_spoken = False

    def on_start(self, event: Any) -> None:
        if not self.has_spoken:
            self.has_spoken = True
            logging.getLogger(__name__).info("Compiling for this computer. Later runs skip this.")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`njit`, cached on disk wherever there is a folder that may be written to."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:
            return njit(**options)(function)

    return decorate

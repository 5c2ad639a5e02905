"""Warnings and progress."""

import os
import sys
import threading
import warnings
from collections.abc import Iterable
from contextlib import suppress


class CollinearWarning(UserWarning):
    """Something was skipped, left out, assumed or found undefined."""


def warn(messages: Iterable[str]) -> None:
    """Raise each warning at the line that called the package."""
    for message in messages:
        frame, level = sys._getframe(), 1
        while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
            frame, level = frame.f_back, level + 1
        warnings.warn(message, CollinearWarning, stacklevel=level)


class ProgressLine:
    """One line of standard error, on which the compiled code shows how far long work has got."""

    def __init__(self, is_wanted: bool | None) -> None:
        self._is_shown = _is_watched() if is_wanted is None else is_wanted
        self._text = ""

    def show(self, text: str) -> None:
        if self._is_shown and text != self._text:
            self._text, covered = text, len(self._text)
            _write("\r" + text.ljust(covered))

    def clear(self) -> None:
        if self._text:
            _write("\r" + " " * len(self._text) + "\r")


def _write(text: str) -> None:
    # A standard error that is closed or absent must not cost the caller the result.
    with suppress(AttributeError, OSError, ValueError):
        sys.stderr.write(text)
        sys.stderr.flush()


def _is_watched() -> bool:
    """Whether this is a terminal or a notebook, and not one of many workers that share it."""
    import multiprocessing

    if threading.current_thread() is not threading.main_thread() or multiprocessing.parent_process():
        return False
    with suppress(AttributeError, OSError, ValueError):
        return type(sys.stderr).__module__.startswith("ipykernel") or sys.stderr.isatty()
    return False

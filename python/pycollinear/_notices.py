"""Warnings and progress."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager


class CollinearWarning(UserWarning):
    """Something was skipped, left out, assumed or found undefined."""


def warn(messages: Iterable[str]) -> None:
    """Raise each warning at the line that called the package."""
    for message in messages:
        frame, level = sys._getframe(), 1
        while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
            frame, level = frame.f_back, level + 1
        warnings.warn(message, CollinearWarning, stacklevel=level)


@contextmanager
def progress_bar(label: str, shown: bool) -> Iterator[Callable[[float], object]]:
    """Give a function that takes the share of the work done. Quick work shows no bar."""
    from tqdm import tqdm

    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
    options = {"delay": 0.5, "leave": False, "miniters": 0, "smoothing": 0}
    with tqdm(desc=label, total=1.0, bar_format=layout, disable=not shown, **options) as bar:
        yield lambda share: bar.update(min(share, 0.999) - bar.n)

"""Linear regression with collinear predictors.

The estimators, such as `Ridge` and `PLS`, follow scikit-learn and tune themselves. The functions
`diagnose`, `fit`, `compare` and `simulate` are the commands of the `collinear` program.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION
from ._notices import CollinearWarning

if TYPE_CHECKING:
    from ._estimators import PCR, PLS, Baseline, ElasticNet, KibriaLukman, Lasso, LinearRegression, Liu, Ridge
    from ._results import Fit, Report, SavedFit, StudyResults
    from ._verbs import compare, diagnose, fit, load, simulate

__version__ = VERSION
__all__ = [
    "PCR",
    "PLS",
    "Baseline",
    "CollinearWarning",
    "ElasticNet",
    "Fit",
    "KibriaLukman",
    "Lasso",
    "LinearRegression",
    "Liu",
    "Report",
    "Ridge",
    "SavedFit",
    "StudyResults",
    "compare",
    "diagnose",
    "fit",
    "load",
    "simulate",
]

if not TYPE_CHECKING:
    # pandas and scikit-learn take a second to import, which the command must not wait for.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (import_module(home, __name__) for home in ("._results", "._verbs", "._estimators"))
        globals()[name] = next(getattr(module, name) for module in modules if hasattr(module, name))
        return globals()[name]

    def __dir__():
        return __all__

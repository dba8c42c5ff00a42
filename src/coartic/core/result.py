"""What an analysis returns."""

import json
import platform
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from coartic.core.corpus import Exclusion, Reading
from coartic.core.table_names import TableNames
from coartic.core.version import __version__


def current_versions() -> dict[str, str]:
    """The versions of everything that a number in a result depends on."""
    libraries = ("numpy", "scipy", "pandas", "numba", "soundfile")
    praat = ["praat-parselmouth"] if find_spec("parselmouth") else []
    return {
        "coartic": __version__,
        "python": platform.python_version(),
        **{name: version(name) for name in (*libraries, *praat)},
    }


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    """Six decimals are a microsecond. Small p-values keep their digits."""
    numbers = [name for name in table.select_dtypes("float").columns if not name.startswith("p_")]
    return table.round(dict.fromkeys(numbers, 6)).reset_index(drop=True)


@dataclass(frozen=True, eq=False, repr=False)
class Result(TableNames):
    """Tidy tables, each also an attribute (`result.onsets`), and how they were made.

    Attributes:
        analysis: Which analysis made it, such as "onsets".
        settings: Plain values that JSON can hold.
        inputs: The path of each input file, with its SHA-256 once the result has been saved.
    """

    analysis: str
    tables: Mapping[str, pd.DataFrame]
    settings: Mapping[str, Any]
    seed: int
    inputs: Mapping[str, str | None] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=current_versions)

    @classmethod
    def of(
        cls,
        analysis: str,
        tables: Mapping[str, pd.DataFrame],
        settings: Mapping[str, Any],
        seed: int,
        *,
        excluded: Sequence[Exclusion],
        inputs: Iterable[Path],
        reading: Reading | None = None,
    ) -> "Result":
        """A result that equals its saved and reloaded self."""
        tidy = {name: _rounded(table) for name, table in tables.items()}
        tidy["excluded"] = pd.DataFrame(excluded, columns=list(Exclusion._fields), dtype=str)
        if reading:
            settings = {**settings, "reading": reading.lines}
            if reading.unused:
                tidy["unused"] = pd.DataFrame(reading.unused, columns=["item", "reason"], dtype=str)
        plain = json.loads(json.dumps(settings, default=str))
        return cls(analysis, tidy, plain, int(seed), dict.fromkeys(map(str, inputs)))

    @property
    def tokens_excluded(self) -> int:
        return len(self.excluded.drop_duplicates(["token", "speaker", "word"]))

    # Hidden from type checkers, which would otherwise accept any name.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> pd.DataFrame:
            tables = self.__dict__.get("tables", {})
            if name not in tables:
                raise AttributeError(f"No table {name!r}. The tables are: {', '.join(tables)}.")
            return tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        return f"<Result of {self.analysis}, with tables {', '.join(self.tables)}>"

    def _repr_html_(self) -> str:
        return next(iter(self.tables.values())).head(60).to_html(na_rep="", index=False)

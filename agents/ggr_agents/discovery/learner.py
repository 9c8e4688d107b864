"""Discovery as a scikit-learn estimator."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Self
from unicodedata import normalize

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ggr_agents.discovery.doubts import Doubts
from ggr_agents.discovery.loop import discover
from ggr_gym import InputError, Transduction
from ggr_gym.errors import require_count
from ggr_gym.formats.tables import NEXT_COLUMN
from ggr_gym.text import Tokenization, Tokens, checked, join, of_outputs, split


class Predictions(list[str | None]):
    """A list. As an array it has `<none>` in place of None, which scorers could not sort."""

    @property
    def __array_interface__(self) -> dict[str, Any]:
        # Not `__array__`, which pandas would take too, and lose its missing values.
        strings = np.array(["<none>" if each is None else each for each in self], np.str_)
        return {**strings.__array_interface__, "data": strings}


class RuleLearner(BaseEstimator):  # type: ignore[misc]
    """Learns rules from one or more columns of strings to another.

    Args:
        tokens: How text is split, as in `Transduction.from_pairs`. With `characters`, white space
            at the ends of a string counts too.
        time_limit: The most seconds of `fit`, without compilation.
        min_support: `predict` abstains where a rule has fewer training pairs behind it, or the
            answer is otherwise in doubt. With 0 it never does.
        random_state: Fixes every random choice: a number, or a numpy `RandomState` or `Generator`.

    Attributes:
        grammar_: The rules.
        discovery_: What `discover` says of them.

    Raises:
        InputError: From `fit`, `predict` and `score`, if a column has anything but strings, or
            two differ in length, or a setting is out of range. `fit` also refuses missing values.
        NotFittedError: From `predict` and `score`, before `fit`.

    Warns:
        UserWarning: From `fit`, if the rules mostly memorise the pairs. From `predict`, if rules
            of about the same cost disagree on some rows. It names the one to label next.

    Examples:
        >>> names = ["Ada Lovelace", "Alan Turing", "Kurt Gödel"]
        >>> learner = RuleLearner().fit(names, ["Lovelace, A.", "Turing, A.", "Gödel, K."])
        >>> learner.predict(["Emmy Noether", "n/a"])
        ['Noether, E.', None]
    """

    def __init__(
        self,
        tokens: Tokenization = "characters",
        time_limit: float | None = None,
        min_support: int = 0,
        random_state: Any = 0,
    ) -> None:
        self.tokens = tokens
        self.time_limit = time_limit
        self.min_support = min_support
        self.random_state = random_state

    def fit(self, X: Iterable[str], y: Iterable[str]) -> Self:
        """Each is a list, an array or a pandas column, and X may be a table of several.

        Of several outputs for one input, the commonest counts.
        """
        require_count("min_support", self.min_support, 0)
        inputs, outputs = _labelled(X, y)
        written = of_outputs(checked(self.tokens))
        pairs = [
            (_split(a, self.tokens), _split(b, written))
            for a, b in zip(inputs, outputs, strict=True)
        ]
        data = Transduction.from_pairs(pairs, tokens=self.tokens, variants=True)
        self.discovery_ = discover(data, seed=_seed(self.random_state), time_limit=self.time_limit)
        if self.discovery_.is_memorised:
            warnings.warn(
                "the rules mostly memorise the pairs, so expect little on new inputs; give more "
                "pairs, or other tokens",
                stacklevel=2,
            )
        self.grammar_ = self.discovery_.grammar
        self._doubts = Doubts(self.grammar_, data.pairs)
        self._cells = inputs[0].count(NEXT_COLUMN) + 1
        return self

    def predict(self, X: Iterable[str | None]) -> list[str | None]:
        """A string for each input, or None where it is missing or the rules give none."""
        rows = _column("X", X)
        answers = self._answers(rows)
        places, texts = self._texts(rows)
        if not self.min_support and (disputes := self._doubts.disputes(texts)):
            row = places[disputes.best_to_label]
            warnings.warn(
                f"rules of about the same cost disagree on {len(disputes.places):,} of "
                f"{len(rows):,} rows; label row {row} next, where {rows[row]!r} could give "
                + " or ".join(repr(self._joined(each)) for each in disputes.answers),
                stacklevel=2,
            )
        return Predictions(answers)

    def score(self, X: Iterable[str], y: Iterable[str]) -> float:
        """The share of the outputs that are exactly right."""
        inputs, outputs = _labelled(X, y)
        written = of_outputs(self.tokens)
        wanted = (join(_split(each, written), written) for each in outputs)
        return float(np.mean([a == b for a, b in zip(self._answers(inputs), wanted, strict=True)]))

    def _answers(self, rows: Sequence[str | None]) -> list[str | None]:
        places, texts = self._texts(rows)
        doubted = self._doubts.doubted(texts, self.min_support) if self.min_support else ()
        answers: list[str | None] = [None] * len(rows)
        for index, output in enumerate(self.grammar_.attempt(texts)):
            if isinstance(output, tuple) and index not in doubted:
                answers[places[index]] = self._joined(output)
        return answers

    def _texts(self, rows: Sequence[str | None]) -> tuple[list[int], list[Tokens]]:
        """The places and the tokens of the rows that are not missing."""
        check_is_fitted(self)
        present = {place: row for place, row in enumerate(rows) if row is not None}
        if any(row.count(NEXT_COLUMN) + 1 != self._cells for row in present.values()):
            raise InputError(f"X must have as many columns as it had in `fit`: {self._cells}")
        return list(present), [_split(row, self.grammar_.tokens) for row in present.values()]

    def _joined(self, output: Tokens) -> str:
        return join(output, of_outputs(self.grammar_.tokens))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.target_tags.required = True
        return tags


def _seed(random_state: Any) -> int:
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None:
        return 0
    require_count("random_state", random_state, 0)
    return int(random_state)


def _split(text: str, tokens: Tokenization) -> Tokens:
    if tokens.startswith("characters"):
        return tuple(text)
    if tokens.startswith("words"):
        text = text.replace(NEXT_COLUMN, f" {NEXT_COLUMN} ")
    return split(text, tokens)


def _column(name: str, values: Any) -> list[str | None]:
    """A string for each row, or None where all its cells are missing."""
    table = np.asarray(values if hasattr(values, "__len__") else list(values), dtype=object)
    if table.ndim == 1:
        table = table[:, None]
    if table.ndim != 2 or (name == "y" and table.shape[1] > 1):
        raise InputError(f"{name} must be one column of strings, such as a list or table['name']")
    rows: list[str | None] = []
    for row, cells in enumerate(table):
        for cell in cells:
            if not isinstance(cell, str) and str(cell) not in ("None", "nan", "<NA>"):
                raise InputError(
                    f"row {row} of {name} is {cell!r}; give strings, as by .astype(str)"
                )
        joined = NEXT_COLUMN.join(cell if isinstance(cell, str) else "" for cell in cells)
        is_missing = not any(isinstance(cell, str) for cell in cells)
        rows.append(None if is_missing else normalize("NFC", joined))
    return rows


def _labelled(X: Any, y: Any) -> tuple[list[str], list[str]]:
    inputs, outputs = _column("X", X), _column("y", y)
    if len(inputs) != len(outputs):
        raise InputError(f"X has {len(inputs)} rows and y has {len(outputs)}; give one for each")
    for name, column in ("X", inputs), ("y", outputs):
        if None in column:
            raise InputError(f"row {column.index(None)} of {name} is missing; drop such rows first")
    return list(map(str, inputs)), list(map(str, outputs))

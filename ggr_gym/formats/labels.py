"""The two labels of some traces, however they are spelled."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from ggr_gym.errors import InputError, notify
from ggr_gym.files import PathLike
from ggr_gym.formats.pairs import Pair
from ggr_gym.formats.tables import MISSING
from ggr_gym.text import join

Names = tuple[str, str]
"""What the user calls a rejected trace, and an accepted one."""

# Each pair is a label that means "rejected", and its opposite.
_OPPOSITES = [
    ("0", "1"),
    ("-1", "1"),
    ("-", "+"),
    ("false", "true"),
    ("f", "t"),
    ("no", "yes"),
    ("n", "y"),
    ("neg", "pos"),
    ("negative", "positive"),
    ("reject", "accept"),
    ("rejected", "accepted"),
    ("invalid", "valid"),
    ("bad", "good"),
    ("fail", "pass"),
    ("failure", "success"),
    ("error", "ok"),
    ("anomaly", "normal"),
    ("abnormal", "normal"),
    ("anomalous", "normal"),
]
_TRUTH_VALUES = ("0", "1", "-", "+", "false", "true", "no", "yes")
_LONG_FILE = 20  # traces


def meaning(label: str) -> str:
    """It is the same for `TRUE` and `True`, and for `1.0`, `+1` and `1`."""
    with suppress(ValueError):
        return f"{float(label.replace(',', '.')) + 0:.15g}"
    return label.casefold()


def says_accepted(label: str) -> bool | None:
    """None for a word that does not tell."""
    for rejected, accepted in _OPPOSITES:
        if meaning(label) in (rejected, accepted):
            return meaning(label) == accepted
    return None


def are_opposites(labels: set[str]) -> bool:
    return any({*map(meaning, labels)} == set(pair) for pair in _OPPOSITES)


def names_of(pairs: Sequence[Pair], source: PathLike) -> Names | None:
    """The labels that the outputs are, or None if they are the outputs of a transducer.

    Raises:
        InputError: If a trace lacks its label, or a third one stands among two usual ones.
    """
    spellings = Counter(join(pair.output) for pair in pairs)
    spelled: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for label, count in spellings.most_common():
        spelled.setdefault(meaning(label), label)
        counts[meaning(label)] += count
    are_usual = counts.keys() <= {"0", "1"}
    if not are_usual and all(len(pair.input) == len(pair.output) for pair in pairs):
        return None
    labels = [spelled[each] for each, _ in counts.most_common() if each not in MISSING]
    if len(labels) == 1 and len(counts) == 2 and "none" in counts:  # as in `none` and `fraud`
        labels.append(spelled["none"])
    # Classes may be numbered 0, 1, 2. But one other number in a long file is a typo, or a total.
    is_numbered = all(meaning(label).lstrip("-").isdecimal() for label in labels)
    others = sum(counts[meaning(label)] for label in labels[2:])
    has_more_classes = is_numbered and (others > 1 or len(pairs) < _LONG_FILE)
    if 0 < len(labels) <= 2 or (are_opposites({*labels[:2]}) and not has_more_classes):
        _refuse_others(pairs, labels[:2], source)
        return _in_order(labels)
    if all(len(pair.output) == 1 for pair in pairs):
        notify(f"{source} has {len(counts):,} labels, so a transducer is learned, and no DFA")
    return None


def verdicts_of(pairs: Sequence[Pair], names: Names, source: PathLike) -> list[bool]:
    """Whether each trace is accepted. Another file may have 1 and 0 where these are yes and no."""
    known = {
        meaning(name): is_accepted for name, is_accepted in zip(names, (False, True), strict=True)
    }
    is_translatable = all(meaning(name) in _TRUTH_VALUES for name in names)
    verdicts = []
    for pair in pairs:
        label = join(pair.output)
        verdict = known.get(meaning(label))
        if verdict is None and is_translatable and meaning(label) in _TRUTH_VALUES:
            verdict = says_accepted(label)
        if verdict is None:
            raise _wrong_label(pair, names, source)
        verdicts.append(verdict)
    return verdicts


def _refuse_others(pairs: Sequence[Pair], labels: Sequence[str], source: PathLike) -> None:
    known = {*map(meaning, labels)}
    for pair in pairs:
        if meaning(join(pair.output)) not in known:
            raise _wrong_label(pair, _in_order(labels), source)


def _wrong_label(pair: Pair, names: Names, source: PathLike) -> InputError:
    label = join(pair.output)
    fault = "is missing" if meaning(label) in MISSING else f"is {label!r}"
    return InputError(
        f"{source}, line {pair.line}: the label {fault}; write {names[1]!r} or {names[0]!r}, or "
        "remove the line"
    )


def _in_order(labels: Sequence[str]) -> Names:
    """`labels` has the commoner first, which is the accepted one if their words do not tell."""
    if len(labels) == 1:
        labels = [labels[0], _opposite(labels[0])]
    commoner, rarer = labels
    if says_accepted(commoner) is False or (
        says_accepted(commoner) is None and says_accepted(rarer)
    ):
        return commoner, rarer
    return rarer, commoner


def _opposite(label: str) -> str:
    for pair in _OPPOSITES:
        if meaning(label) in pair:
            other = pair[1 - pair.index(meaning(label))]
            return other.title() if label[0].isupper() else other
    return f"not {label}"

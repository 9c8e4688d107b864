"""A small fragment of English with its logical forms, in the manner of Montague (1973)."""

import random

from ggr_gym.rules.grammar import Grammar
from ggr_gym.tasks.task import Language
from ggr_gym.text import split

NAMES = ["Brutus", "Caesar", "Cassius", "Portia", "Antony"]
VERBS = {"stabbed": "stab", "praised": "praise", "feared": "fear"}

GRAMMAR = Grammar.parse(
    "\n".join(
        [
            "T($p and $q) = T($p) & T($q)",
            "T(it is false that $p) = ~ T($p)",
            'T($o was $v:word by $s) = T($v) "(" T($s) , T($o) ")"',
            'T($s:word $v:word $o:word) = T($v) "(" T($s) , T($o) ")"',
            'T($s slept) = sleep "(" T($s) ")"',
            *(f"T({name}) = {name.lower()}" for name in NAMES),
            *(f"T({verb}) = {predicate}" for verb, predicate in VERBS.items()),
        ]
    )
)


def montague() -> Language:
    """Training joins two clauses at most, and never has Antony as an object. The test has him as
    one, among up to three clauses."""
    rng = random.Random("montague")

    def clause(objects: list[str]) -> str:
        subject = rng.choice(NAMES)
        verb = rng.choice(list(VERBS))
        target = rng.choice(objects)
        forms = [
            f"{subject} {verb} {target}",
            f"{target} was {verb} by {subject}",
            f"{subject} slept",
        ]
        denial = "it is false that " if rng.random() < 0.2 else ""
        return denial + rng.choices(forms, [3, 3, 1])[0]

    def sentences(count: int, most: int, objects: list[str]) -> list[str]:
        return [
            " and ".join(clause(objects) for _ in range(rng.randint(1, most))) for _ in range(count)
        ]

    train = [*NAMES, *VERBS, *sentences(400, 2, NAMES[:-1])]
    test = [sentence for sentence in sentences(200, 3, NAMES[-1:]) if sentence not in train]
    return Language.derive(GRAMMAR, map(split, train), map(split, test))

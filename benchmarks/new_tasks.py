"""Small tasks that discovery was not designed on. Each draws one pair, as two lines of text."""

import re
from collections.abc import Callable
from random import Random

from ggr_gym.text import Tokenization

Drawn = tuple[str, str]


def _word(rng: Random, consonants: str, vowels: str) -> str:
    syllables = (rng.choice(consonants) + rng.choice(vowels) for _ in range(rng.randint(1, 4)))
    return "".join(syllables) + rng.choice(["", rng.choice(consonants)])


def prefix_to_infix(rng: Random, depth: int = 3) -> Drawn:
    if not depth or rng.random() < 0.3:
        return (name := rng.choice("pqrstu")), name
    (left, one), (right, other) = (prefix_to_infix(rng, depth - 1) for _ in range(2))
    if rng.random() < 0.2:
        return f"not {left}", f"~ {one}"
    word, sign = rng.choice([("and", "&"), ("or", "v"), ("if", ">")])
    return f"{word} {left} {right}", f"[ {one} {sign} {other} ]"


def vowel_harmony(rng: Random) -> Drawn:
    stem = _word(rng, "ptkmnslr", rng.choice(["aoui", "äöyi"]))
    vowel = "a" if set(stem) & set("aou") else "ä"
    return stem, stem + "i" * (stem[-1] in "ptkmnslr") + "ss" + vowel


def verb_last(rng: Random) -> Drawn:
    def noun_phrase(may_own: bool) -> Drawn:
        noun, adjective = rng.randrange(20), rng.randrange(-6, 6)
        text = f"a{adjective} " * (adjective >= 0) + f"n{noun}"
        output = f"N{noun}" + f" A{adjective}" * (adjective >= 0)
        if may_own and rng.random() < 0.3:
            owner, written = noun_phrase(False)
            return f"{text} of {owner}", f"{written} NO {output}"
        return text, output

    (subject, one) = noun_phrase(True)
    (thing, other) = noun_phrase(True)
    verb = rng.randrange(10)
    denied = rng.random() < 0.3
    return (
        f"{subject} {'never ' * denied}v{verb} {thing}",
        f"{one} GA {other} O V{verb}{' NAI' * denied}",
    )


def clock(rng: Random) -> Drawn:
    hour, minute = rng.randrange(24), rng.randrange(60)
    return f"{hour:02}{minute:02}", f"{(hour - 1) % 12 + 1}:{minute:02} {'ap'[hour // 12]}m"


def list_edits(rng: Random) -> Drawn:
    items = rng.choices("abcdefghijklmnop", k=rng.randint(3, 6))
    text = items.copy()
    for name in rng.choices(["turn", "flip", "chop", "stutter"], k=rng.randint(0, 3)):
        text.append(name)
        edited = {
            "turn": items[-1:] + items[:-1],
            "flip": items[::-1],
            "stutter": items[:1] + items,
        }
        items = edited.get(name, items[:-1] or items)
    return " ".join(text), " ".join(items)


def sound_changes(rng: Random) -> Drawn:
    changed = word = _word(rng, "პტკბდგსნმლ", "აეიოუ")
    for old, new in [
        ("კ(?=[ეი])", "ჩ"),
        ("(?<=[აეიოუ])ს(?=[აეიოუ])", "ზ"),
        ("ბ$", "პ"),
        ("ე$", ""),
    ]:
        changed = re.sub(old, new, changed)
    return word, changed or word


def commands_to_calls(rng: Random) -> Drawn:
    def step() -> Drawn:
        room = rng.choice(["hall", "den", "attic", "porch", "study"])
        level = rng.randrange(100)
        return rng.choice(
            [
                (f"dim the {room} to {level}", f"light ( {level} , {room} )"),
                (f"lock the {room}", f"door ( {room} , true )"),
                (f"in {level} minutes warm the {room}", f"after ( {level} , heat ( {room} ) )"),
            ]
        )

    texts, outputs = zip(*(step() for _ in range(rng.randint(1, 3))), strict=True)
    return " then ".join(texts), " ; ".join(outputs)


def pig_latin(rng: Random) -> Drawn:
    onset = rng.choice(["", *"bdfgkmpst", "st", "pl", "tr", "spr"])
    rest = rng.choice("aeiou") + _word(rng, "bdfgklmprst", "aeiou")
    return onset + rest, f"{rest}{onset or 'w'}ay"


def reduplication(rng: Random) -> Drawn:
    word = _word(rng, "ptkbdgmnsl", "aiu")
    return word, f"ma{word[:2]}{word}"


TASKS: dict[str, tuple[Callable[[Random], Drawn], Tokenization]] = {
    "prefix to infix": (prefix_to_infix, "words"),
    "vowel harmony": (vowel_harmony, "characters"),
    "verb last": (verb_last, "words"),
    "clock": (clock, "characters"),
    "list edits": (list_edits, "words"),
    "sound changes": (sound_changes, "characters"),
    "commands to calls": (commands_to_calls, "words"),
    "pig Latin": (pig_latin, "characters"),
    "reduplication": (reduplication, "characters"),
}


def drawn(name: str, count: int = 700) -> list[Drawn]:
    """Distinct pairs."""
    rng = Random(name)
    pairs = dict[str, str]()
    while len(pairs) < count:
        pairs.setdefault(*TASKS[name][0](rng))
    return list(pairs.items())

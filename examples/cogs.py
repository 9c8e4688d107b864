"""A grammar for COGS: written sentence frames, and verbs read from the training file.

python examples/cogs.py train.tsv > cogs.ggr
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from rapidfuzz.distance import Prefix

from ggr_gym import Grammar, Transduction

FRAMES = Path(__file__).with_name("cogs_frames.ggr")
_NOT_VERBS = {"a", "A", "the", "The", "was", "that", "to", "by", "in", "on", "beside", "."}


def cogs_grammar(training_file: Path) -> Grammar:
    lemmas: dict[str, Counter[str]] = defaultdict(Counter)
    roles: dict[str, str] = {}
    for text, output in Transduction.from_file(training_file, columns=(1, 2)).pairs.items():
        form = " ".join(output)
        verbs = re.findall(r"(\w+) (?:\(|\.) (?:agent|theme|recipient)", form)
        # A verb's form is the one word of the sentence that the output does not explain.
        unexplained = [word for word in text if word not in _NOT_VERBS and word not in output]
        for word in unexplained or [word for word in text if word in verbs]:
            lemmas[word].update(verbs if unexplained else [word])
        if "was" not in text and (alone := re.fullmatch(r"(\w+) \( (\w+) = [* \w]+ \)", form)):
            roles[alone[1]] = alone[2]
        if len(text) == 1 and (
            only := re.fullmatch(r"LAMBDA a . LAMBDA e . (\w+) . (\w+).*", form)
        ):
            roles[only[1]] = only[2]
        for inner in re.finditer(
            r"ccomp = (\w+) \( (\w+) = [* \w]+ \)", form * ("was" not in text)
        ):
            roles[inner[1]] = inner[2]
        for verb in verbs:
            lemmas[verb][verb] += 1

    def lemma(word: str) -> str:
        counts = lemmas[word]
        return max(counts, key=lambda verb: (counts[verb], Prefix.similarity(word, verb)))

    forms = {word: lemma(word) for word in sorted(lemmas) if lemmas[word]}
    lines = [f"V({word}) = {verb}" for word, verb in forms.items()]
    lines += [f"Role({word}) = theme" for word, verb in forms.items() if roles.get(verb) == "theme"]
    return Grammar.parse("\n".join([FRAMES.read_text("utf-8"), *lines, "Role($v:word) = agent"]))


if __name__ == "__main__":
    print(cogs_grammar(Path(sys.argv[1])))

"""Word classes: narrowing a variable to the words for which its rule holds."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from ggr_agents.discovery.ordering import Candidate, members
from ggr_gym.rules.matching import matcher
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import TokenClass, Variable
from ggr_gym.text import Tokens

_EXAMPLES = 200


def narrowings(
    candidate: Candidate, pairs: Sequence[tuple[Tokens, Tokens]], known: Mapping[Tokens, Tokens]
) -> Iterator[Rule]:
    """For each variable whose words divide into right and wrong ones, the rule for the right."""
    rule = candidate.rule
    if not candidate.wrong or candidate.right.bit_count() < 2:
        return
    # Short examples outvote long ones, on which even a true rule loses to looser operators.
    votes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for example in islice(members(candidate.right | candidate.wrong), _EXAMPLES):
        text = pairs[example][0]
        vote = math.exp(-2 * len(text)) * (1 if candidate.right >> example & 1 else -1)
        for name, value in (matcher(rule).first(text, known.__contains__) or {}).items():
            if len(value) == 1:
                votes[name][value[0]] += vote
    for variable in rule.variables:
        words = tuple(sorted(word for word, vote in votes[variable.name].items() if vote > 0))
        if 0 < len(words) < len(votes[variable.name]):
            yield rule.renamed({variable: Variable(variable.name, TokenClass("words", words), "")})


def name_classes(rules: Sequence[Rule]) -> list[Rule]:
    """Call the classes `class1`, `class2` and so on, in order of use."""
    names: dict[TokenClass, TokenClass] = {}

    def named(variable: Variable) -> Variable:
        old = variable.token_class
        if old.members is None:
            return variable
        new = names.setdefault(old, replace(old, name=f"class{len(names) + 1}"))
        return replace(variable, token_class=new)

    return [rule.renamed({v: named(v) for v in rule.variables}) for rule in rules]

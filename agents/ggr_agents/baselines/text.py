"""Answers to the text environments' prompts that need no language model."""

import random
from collections.abc import Callable

from ggr_agents.baselines.experiments import SUBJECTS, queries
from ggr_agents.cascades import find_cascade
from ggr_agents.discovery import discover
from ggr_gym.envs.text import cascades, premises
from ggr_gym.envs.text.prompts import pairs_in
from ggr_gym.errors import require_choice
from ggr_gym.transduction import Transduction


def text_agent(name: str, seed: int, env_id: str) -> Callable[..., str]:
    """`search` and `scripted` are the project's own solver. It asks what its candidates
    disagree on, while it may. `random` guesses in the right form."""
    require_choice("agent of a text environment", name, ["search", "scripted", "random"])
    rng = random.Random(seed)
    solve, guess = _AGENTS[env_id]

    def answer(prompt: str, mask: object = None) -> str:
        if name == "random":
            return guess(prompt, rng)
        asked = queries(SUBJECTS[env_id], prompt, rng) if env_id in SUBJECTS else []
        return as_action(asked) or solve(prompt, seed)

    return answer


def as_action(asked: list[str]) -> str:
    return "".join(f"<ask>{text}</ask>" for text in asked)


def _discovered(prompt: str, seed: int) -> str:
    return str(discover(Transduction.from_pairs(pairs_in(prompt)), seed=seed).grammar)


def _guessed_grammar(prompt: str, rng: random.Random) -> str:
    words, outputs = (
        sorted({token for text in side for token in text})
        for side in zip(*pairs_in(prompt).items(), strict=True)
    )
    rules = [f"T({word}) = {rng.choice(outputs)}" for word in words]
    return "\n".join([*rules, "T($x:word $y) = T($x) T($y)"])


def _found_cascade(prompt: str, seed: int) -> str:
    return cascades.written(find_cascade(*cascades.problem_in(prompt)))


def _guessed_cascade(prompt: str, rng: random.Random) -> str:
    pairs, allowed = cascades.problem_in(prompt)
    letters = sorted({letter for pair in pairs for letter in "".join(pair)})
    return cascades.written([(rng.choice(letters), rng.choice(letters)) for _ in range(allowed)])


def _proof(prompt: str, seed: int) -> str:
    return premises.written_proof(premises.question_in(prompt))


def _guessed_premises(prompt: str, rng: random.Random) -> str:
    base = premises.question_in(prompt).base
    return "\n".join(base.spell(premise) for premise in base.premises if rng.random() < 1 / 2)


_AGENTS = {
    "GGRGrammarText-v0": (_discovered, _guessed_grammar),
    "GGRCascadeText-v0": (_found_cascade, _guessed_cascade),
    "GGRPremiseText-v0": (_proof, _guessed_premises),
}

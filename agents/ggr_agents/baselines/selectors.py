"""Each kind of agent, as a selector of premises."""

from collections.abc import Sequence

from ggr_agents.acting.actors import load_actor
from ggr_gym.compiled import Array
from ggr_gym.envs.classic.premise_arguments import PremiseSelection
from ggr_gym.envs.dynamics import Actor
from ggr_gym.envs.premises.moves import FIRST_PICK, REFUSE, SUBMIT
from ggr_gym.files import PathLike
from ggr_gym.logic.questions import Answer, Question, Selector

_PREMISES_PER_BATCH = 30_000


def load_selector(agent: PathLike = "policy", seed: int = 0, early_stop: bool = True) -> Selector:
    """Load an agent as a function from questions to the premises that it picks, unchecked.

    Args:
        agent: `search` is the prover. Any other agent plays one episode for each question.
        seed: Fixes every random choice.
        early_stop: End a lost episode's answer at its first useless premise.

    Returns:
        The function. It gives None for a question that the agent refuses.

    Raises:
        InputError: If the agent is unknown, or is a run of another environment.

    Examples:
        >>> from ggr_gym.logic import Formula, KnowledgeBase
        >>> load_selector("search")([Question(KnowledgeBase(["a -> b"]), Formula.parse("b -> a"))])
        [None]
    """
    if agent == "search":
        return lambda questions: [q.proof.premises if q.proof else None for q in questions]
    actor = load_actor(agent, "GGRPremiseSelection-v0", seed, sample=False)
    return lambda questions: _play(actor, list(questions), early_stop) if questions else []


def _play(actor: Actor, questions: list[Question], early_stop: bool) -> list[Answer]:
    largest = max(len(question.base.premises) for question in questions)
    size = min(len(questions), 1 + _PREMISES_PER_BATCH // max(1, largest))
    dynamics = PremiseSelection(size, questions, early_stop=early_stop)
    answers: list[Answer] = []
    for start in range(0, len(questions), size):
        batch = range(start, min(start + size, len(questions)))
        dynamics.play(batch, actor)
        refused = dynamics.metrics["refused"]
        answers += [None if refused[row] else dynamics.picked(row) for row in range(len(batch))]
    return answers


def play_proofs(dynamics: PremiseSelection, problems: Array, queries: int = 1) -> Array:
    """The prover as an agent in the environment."""
    return dynamics.replay(problems, [_plan(dynamics.questions[p]) for p in problems])


def _plan(question: Question) -> Sequence[int]:
    if question.proof is None:
        return [REFUSE]
    return [
        *(FIRST_PICK + question.base.premises.index(p) for p in question.proof.premises),
        SUBMIT,
    ]

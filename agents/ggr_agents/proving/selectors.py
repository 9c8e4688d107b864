"""Each kind of agent, as a selector of premises."""

from ggr_agents.acting.actors import Player, load_player
from ggr_gym.envs.premise_selection.env import PremiseSelection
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
    player = load_player(agent, "prove-command", seed)
    return lambda questions: _play(player, list(questions), early_stop) if questions else []


def _play(player: Player, questions: list[Question], early_stop: bool) -> list[Answer]:
    largest = max(len(question.base.premises) for question in questions)
    size = min(len(questions), 1 + _PREMISES_PER_BATCH // max(1, largest))
    view = player.view("hints", "path_hints")
    dynamics = PremiseSelection(size, questions, early_stop=early_stop, **view)
    answers: list[Answer] = []
    for start in range(0, len(questions), size):
        batch = range(start, min(start + size, len(questions)))
        dynamics.play(batch, player.act)
        refused = dynamics.metrics["refused"]
        answers += [None if refused[row] else dynamics.picked(row) for row in range(len(batch))]
    return answers

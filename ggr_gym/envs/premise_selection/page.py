"""The tables of the reference page. Its prose is the docstring of `PremiseSelection`."""

from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.core.page_layout import ABOUT_INDICES, Action, Key, Layout, Tables
from ggr_gym.envs.premise_selection import state, walks

_FORMULA = {
    walks.KIND: (
        "kind",
        "It is 1 for `all` or `->`, 2 for `no`, 3 for `some`, 4 for `some … not`, and 5 for an "
        "unread premise. 0 is padding.",
    ),
    walks.SUBJECT: ("subject", "The number of its first constant, or of one of its conditions."),
    walks.PREDICATE: ("predicate", "The number of its second constant, or of its conclusion."),
}
_CONSTANT = {
    state.IS_SUBJECT: (
        "is_subject",
        "1 if it is the hypothesis's subject, or one of its conditions.",
    ),
    state.IS_PREDICATE: ("is_predicate", "1 if it is the hypothesis's predicate."),
    state.TIMES_PICKED: ("times_picked", "The number of picked premises that name it."),
}
_KEYS = {
    "premises": Key(
        "A row for each premise. An unread one shows its constants in numerical order.",
        {**_FORMULA, walks.PICKED: ("picked", "1 if it has been picked.")},
    ),
    "hypothesis": Key("What is to be proved.", _FORMULA),
    "constants": Key("A row for each constant.", _CONSTANT),
    "status": Key(
        "This key exists only with the argument `looks`.",
        {0: ("looks", "The looks that are left.")},
    ),
    "conditions": Key(
        "This key exists only where a premise may have several conditions, or none. A "
        "premise's row has the number of each condition, plus 1, and 0 is padding. The row "
        "of an unread premise has all its constants."
    ),
}
_TERM_HINTS = Key(
    "For each premise, the rows of `constants` for its two constants, as flags.",
    {
        side * len(_CONSTANT) + column: (f"{term}_{name}", f"`{name}` of its {term} is above 0.")
        for side, term in enumerate(["subject", "predicate"])
        for column, (name, _) in _CONSTANT.items()
    },
)
_PATH_HINTS = Key(
    "A row for each action.",
    {
        state.FOLLOWS: (
            "follows",
            "1 if the premise goes on from a constant that the picks already reach.",
        ),
        state.ARRIVES: (
            "arrives",
            "1 if the hypothesis's predicate can be reached through the premise. For "
            "`submit`, 1 if the picks prove the hypothesis.",
        ),
    },
)


def _layout(dynamics: Dynamics) -> Layout:
    seen = dynamics.observation
    premises = seen["premises"].shape[1]
    choices = [
        Action("refuse", 1, "Says that the hypothesis is not derivable."),
        Action(
            "submit", 1, "Submits the picked premises as a proof. It is legal once there is a pick."
        ),
        Action("pick", premises, "Picks premise i, whether or not it has been read."),
    ]
    if "status" in seen:
        choices.append(Action("look", premises, "Reads premise i, and uses a look."))
    is_about_paths = "hints" in seen and seen["hints"].shape[2] == state.PATH_HINTS
    keys = {**_KEYS, "hints": _PATH_HINTS if is_about_paths else _TERM_HINTS}
    return Layout(ABOUT_INDICES, choices, "Constants are numbered from 0.", keys)


_ANSWERED = "A proof that needs all its premises earns 1, and so does a right refusal."
_GUIDED = f"{_ANSWERED} Half of a proof's reward is paid in advance, with each useful pick."

TABLES = Tables(
    _layout,
    rewards={
        "default": _GUIDED,
        "Easy": _GUIDED,
        "Medium": _ANSWERED,
        "Hard": f"{_ANSWERED} Looking at a premise costs nothing.",
    },
    metrics={
        "is_success": "The answer was right.",
        "score": "The same as `is_success`. A tenth of the hypotheses have no proof, so always "
        "refusing scores 0.1.",
        "proved": "A right proof was submitted.",
        "refused": "The agent refused.",
        "derivable": "The hypothesis has a proof.",
        "proof_length": "The number of premises in a shortest proof, or 0 if there is none. `ggr "
        "evaluate` reports the success for each length apart, since on the paper's corpus an agent "
        "that always refuses is right 89% of the time.",
    },
    arguments={
        "task": "`implications` and `syllogisms` are fixed pools of generated questions, and "
        "`mixed` has one implication for every three syllogisms. `endless-implications`, "
        "`endless-syllogisms` and `endless-trees` make a new question for each problem. You can "
        "also give one of the paper's tasks, a file or a `KnowledgeBase`.",
        "split": "`train`, `validation` or `test`. Generated questions differ by split. With a "
        "single knowledge base, the hypotheses are divided among the splits.",
        "path_hints": "With `False`, the hints are about each premise's constants, and not about "
        "paths to the predicate.",
        "progress_reward": "Each useful pick also earns this much, divided by the length of the "
        "proof. That is taken back if the episode fails. It cannot be used with `looks`, since it "
        "would tell what is hidden.",
        "early_stop": "With `False`, an episode goes on after a useless pick. You need that to "
        "measure how many picks were wrong.",
        "reward": "With `progress`, half of a proof's reward is paid in advance, pick by pick. "
        "With `success`, all of it comes at the end.",
        "looks": "If this is set, the premises start unread, and the agent may read this many in "
        "an episode.",
        "questions": "The number of questions in a generated pool. Each has its own knowledge "
        "base.",
        "lengths": "The least and the most premises in a proof.",
        "constants": "The most constants in a knowledge base, up to 1,000, or 62 in an endless "
        "task.",
        "extra_premises": "How many premises there are beyond those that just connect all the "
        "constants. They add cycles, and rival proofs.",
        "invalid": "The share of the hypotheses that have no proof. Each is a near miss, in which "
        "the hypothesis is reversed, or a premise is missing, reversed or altered.",
        "max_premises": "The number of premises that the spaces have room for, if that should be "
        "more than the task needs.",
        "max_constants": "The number of constants that the spaces have room for.",
    },
)

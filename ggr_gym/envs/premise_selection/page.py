"""The tables of the reference page. Its prose is the docstring of `PremiseSelection`."""

from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.core.page_layout import Action, Key, Layout, Tables
from ggr_gym.envs.premise_selection import state, walks

_FORMULA = {
    walks.KIND: ("kind", "1 `all` or `->`, 2 `no`, 3 `some`, 4 `some … not`, 5 unread. 0 pads."),
    walks.SUBJECT: ("subject", "The number of its first constant, or of one of its conditions."),
    walks.PREDICATE: ("predicate", "The number of its second constant, or of its conclusion."),
}
_CONSTANT = {
    state.IS_SUBJECT: ("is_subject", "It is the hypothesis's subject, or one of its conditions."),
    state.IS_PREDICATE: ("is_predicate", "It is the hypothesis's predicate."),
    state.TIMES_PICKED: ("times_picked", "The picked premises that name it."),
}
_KEYS = {
    "premises": Key(
        "A row for each premise. An unread one shows its constants in numerical order.",
        {**_FORMULA, walks.PICKED: ("picked", "1 if it has been picked.")},
    ),
    "hypothesis": Key("What is to be proved.", _FORMULA),
    "constants": Key("A row for each constant.", _CONSTANT),
    "status": Key("With `looks`.", {0: ("looks", "The looks that are left.")}),
    "conditions": Key(
        "Where premises have several conditions or none: for each premise, the numbers of its "
        "conditions plus 1, and 0 pads. For an unread premise, all its constants."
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
        state.FOLLOWS: ("follows", "The premise goes on from a constant that the picks reach."),
        state.ARRIVES: (
            "arrives",
            "The predicate lies beyond the premise. For `submit`: the picks prove the hypothesis.",
        ),
    },
)


def _layout(dynamics: Dynamics) -> Layout:
    seen = dynamics.observation
    premises = seen["premises"].shape[1]
    choices = [
        Action("refuse", 1, "Says that the hypothesis is not derivable."),
        Action("submit", 1, "Submits the picks. It is legal after the first."),
        Action("pick", premises, "Picks premise i, whether or not it has been read."),
    ]
    if "status" in seen:
        choices.append(Action("look", premises, "Reads premise i, and uses a look."))
    is_about_paths = "hints" in seen and seen["hints"].shape[2] == state.PATH_HINTS
    keys = {**_KEYS, "hints": _PATH_HINTS if is_about_paths else _TERM_HINTS}
    return Layout(
        "i counts from 0 within a range.", choices, "Constants are numbered from 0.", keys
    )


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
        "score": "`is_success`. A tenth of the hypotheses are invalid, so "
        "always refusing scores 0.1.",
        "proved": "A right proof was submitted.",
        "refused": "The agent refused.",
        "derivable": "The hypothesis has a proof.",
        "proof_length": "The premises of a shortest one, or 0. `ggr evaluate` reports success for "
        "each length, since always refusing scores 89% on the paper's corpus.",
    },
    arguments={
        "task": "`implications`, `syllogisms`, or `mixed` one to three: a pool of generated "
        "questions. `endless-implications`, `endless-syllogisms` and `endless-trees` make one for "
        "each problem. Or one of the paper's divisions, a file or a `KnowledgeBase`.",
        "split": "`train`, `validation` or `test`. Generated questions differ by split, and one "
        "knowledge base has its hypotheses divided.",
        "path_hints": "`False` gives hints about constants, and not about paths to the predicate.",
        "progress_reward": "Each premise of a proof also earns this, over the proof's length, and "
        "gives it back if the episode fails. It is refused "
        "with `looks`, where it would tell what is hidden.",
        "early_stop": "`False` plays a lost episode to its end, as a Hamming distance needs.",
        "reward": "`progress` pays half of a proof's reward pick by pick, and `success` none.",
        "looks": "Premises start unread, and this many may be read in an episode.",
        "questions": "The size of a generated pool. Each question has its own knowledge base.",
        "lengths": "The shortest and the longest proof.",
        "constants": "The most constants: up to 1,000, or 62 if the task is endless.",
        "extra_premises": "Premises beyond a tree. They add cycles and rival proofs.",
        "invalid": "The share of near misses: a reversed hypothesis, or a missing, reversed or "
        "altered premise.",
        "max_premises": "The size of the spaces, if it should be larger than the task needs.",
        "max_constants": "The same, for constants.",
    },
)

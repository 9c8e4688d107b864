"""The pages of the two environments that select premises."""

from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.core.page_layout import Action, Columns, Family, Key, Layout
from ggr_gym.envs.premise_selection import observation as evidence
from ggr_gym.envs.premise_selection import state, walks
from ggr_gym.envs.theorem_premises.observation import FIRST_SYMBOL, LAST_SYMBOL, VARIABLE
from ggr_gym.theorems.evidence import HINTS, STRUCTURE
from ggr_gym.theorems.library import CONNECTIVES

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
        evidence.FOLLOWS: ("follows", "The premise goes on from a constant that the picks reach."),
        evidence.ARRIVES: (
            "arrives",
            "The predicate lies beyond the premise. For `submit`: the picks prove the hypothesis.",
        ),
    },
)


def _selection(dynamics: Dynamics) -> Layout:
    seen = dynamics.observation
    premises = seen["premises"].shape[1]
    choices = [
        Action("refuse", 1, "Says that the hypothesis is not derivable."),
        Action("submit", 1, "Submits the picks. It is legal after the first."),
        Action("pick", premises, "Picks premise i, whether or not it has been read."),
    ]
    if "status" in seen:
        choices.append(Action("look", premises, "Reads premise i, and uses a look."))
    is_about_paths = "hints" in seen and seen["hints"].shape[2] == evidence.PATH_HINTS
    keys = {**_KEYS, "hints": _PATH_HINTS if is_about_paths else _TERM_HINTS}
    return Layout(
        "i counts from 0 within a range.", choices, "Constants are numbered from 0.", keys
    )


_MEASURES = {
    "similarity": "Its cosine similarity to the conjecture, over symbols and terms.",
    "symbols_shared": "The share of its symbols that the conjecture has.",
    "symbols_covered": "The share of the conjecture's symbols that it has.",
    "shapes_shared": "The share of its terms that the conjecture has.",
    "new_symbols": "How many of its symbols the conjecture lacks.",
    "is_triggered": "The conjecture has its rarest symbol.",
    "symbols_nearby": "The share of its symbols that the most similar formulas have.",
    "rarity": "How rare its rarest symbol is.",
    "size": "How large it is.",
    "age": "How far before the conjecture it stands.",
    "neighbours": "Votes of the 60 most similar theorems for their premises.",
    "nearest_neighbours": "The same, of the 8 most similar.",
    "bayes": "Naive Bayes, from the conjecture's symbols and terms.",
    "uses": "How often proofs have used it.",
    "recent_uses": "How often they have lately.",
    "company": "Its use together with the premises that have most votes.",
    "symbols_voted": "The share of its symbols that those premises have.",
    "is_proved": "It has a known proof itself.",
}


def _measures(names: tuple[str, ...]) -> Columns:
    return {column: (name, _MEASURES[name]) for column, name in enumerate(names)}


def _theorems(dynamics: Dynamics) -> Layout:
    choices = [
        Action("submit", 1, "Has the picks judged."),
        Action("pick", dynamics.mask.shape[1] - 1, "Action 1 + i picks candidate i."),
    ]
    about = (
        "It holds no names, and nothing from later in the library than the conjecture. The "
        "candidates are the earlier formulas that rank best by several measures, in a scrambled "
        f"order.\n\nA formula is a row of codes in prefix order, and 0 pads. From 1 on they are "
        f"`{' '.join(CONNECTIVES)}`, and {VARIABLE} is any variable. Symbols count from "
        f"{FIRST_SYMBOL}, and {LAST_SYMBOL} stands for all further ones."
    )
    keys = {
        "conjecture": Key("Its first codes."),
        "formulas": Key("The first codes of each candidate."),
        "structure": Key("A row for each candidate, from 0 to 1.", _measures(STRUCTURE)),
        "picked": Key("1 for each candidate that has been picked."),
        "status": Key("The episode so far.", {0: ("spent", "The share of the budget.")}),
        "hints": Key("For each candidate, evidence from earlier proofs.", _measures(HINTS)),
    }
    return Layout("", choices, about, keys)


PREMISE_SELECTION = Family(
    "An episode picks the premises that prove a hypothesis, or says that none do. Formulas are "
    "implications, such as `a -> b` and `wet & cold -> ice`, or syllogisms: `some a are b`.",
    _selection,
    rewards={
        "default": "1 for a minimal proof, half of it paid pick by pick, or for a right refusal.",
        "Easy": "1 for a minimal proof, half of it paid pick by pick, or for a right refusal.",
        "Medium": "At the end, 1 for a minimal proof or a right refusal.",
        "Hard": "At the end, 1 for a minimal proof or a right refusal. A look costs nothing.",
    },
    reward="""Submitting a proof from which no premise can be spared earns 1, and so does a right
        refusal. Anything else earns 0. With `forgiving=False` a masked action earns −1.""",
    end="""An episode ends at `refuse` and `submit`. With `early_stop` it also ends at a premise
        that no proof of the hypothesis uses, since the reward is then 0 whatever follows.""",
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
        "progress_reward": "Each premise of a proof also earns this, over the proof's length. It "
        "is refused with `looks`, where it would tell what is hidden.",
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
THEOREM_PREMISES = Family(
    "An automatic prover drowns in a library of thousands of formulas. An episode picks a few "
    "dozen of them for one conjecture, and is rewarded if they prove it.",
    _theorems,
    reward="""A proof earns 1 − 0.25 · picks / budget, and anything else 0. A masked action earns
        −1.""",
    end="An episode ends at `submit`, at a masked action, or when the budget is spent.",
    metrics={
        "is_success": "The picks prove the conjecture.",
        "score": "The same.",
        "recall": "The share of a known proof that was picked.",
        "picks": "The premises that were picked.",
    },
    arguments={
        "task": "`random`: generated libraries of 400 formulas, whose theorems chain earlier "
        "lemmas. Or a TPTP file, a `Library`, or a list of those, the same in every split.",
        "hints": "Whether the observation has `hints`. Without them, earlier proofs also play no "
        "part in choosing the candidates.",
        "proofs": "A file of known proofs, for a TPTP file.",
        "judge": "With `proofs`, the picks must hold a known proof, which is fast and replayable. "
        "With `prover`, E judges. Verdicts are cached, and in training its proofs become known.",
        "prover_seconds": "E's time for one verdict.",
        "budget": "The most picks.",
        "candidates": "The formulas on offer.",
        "libraries": "The number of generated libraries.",
        "held_out": "The test theorems of one library: a `random` tenth, by a hash of their names, "
        "or the `later` fifth. Another tenth is for validation. Training sees neither's proofs.",
    },
)

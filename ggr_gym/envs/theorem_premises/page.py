"""The tables of the reference page. Its prose is the docstring of `TheoremPremises`."""

from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.core.page_layout import Action, Columns, Key, Layout, Tables
from ggr_gym.envs.theorem_premises.observation import FIRST_SYMBOL, LAST_SYMBOL, VARIABLE
from ggr_gym.theorems.evidence import HINTS, STRUCTURE
from ggr_gym.theorems.library import CONNECTIVES

_MEASURES = {
    "similarity": "Its cosine similarity to the conjecture, over symbols and terms.",
    "symbols_shared": "The share of its symbols that the conjecture has.",
    "symbols_covered": "The share of the conjecture's symbols that it has.",
    "shapes_shared": "The share of its terms that the conjecture has.",
    "new_symbols": "How many of its symbols the conjecture lacks.",
    "is_triggered": "1 if the conjecture has its rarest symbol.",
    "symbols_nearby": "The share of its symbols that the most similar formulas have.",
    "rarity": "How rare its rarest symbol is.",
    "size": "How large it is.",
    "age": "How far before the conjecture it stands.",
    "neighbours": "Its votes from the 60 most similar theorems, each of which votes for the "
    "premises of its proof.",
    "nearest_neighbours": "Its votes from the 8 most similar theorems.",
    "bayes": "Its score under naive Bayes, given the conjecture's symbols and terms.",
    "uses": "How often proofs have used it.",
    "recent_uses": "How often recent proofs have used it.",
    "company": "How often it was used together with the premises that have most votes.",
    "symbols_voted": "The share of its symbols that those premises have.",
    "is_proved": "1 if it has a known proof itself.",
}


def _measures(names: tuple[str, ...]) -> Columns:
    return {column: (name, _MEASURES[name]) for column, name in enumerate(names)}


def _layout(dynamics: Dynamics) -> Layout:
    choices = [
        Action("submit", 1, "Ends the episode, and has the picked premises judged."),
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
        "conjecture": Key("The first codes of the conjecture."),
        "formulas": Key("The first codes of each candidate."),
        "structure": Key("A row for each candidate, from 0 to 1.", _measures(STRUCTURE)),
        "picked": Key("1 for each candidate that has been picked."),
        "status": Key(
            "The episode so far.", {0: ("spent", "The share of the budget of picks that is used.")}
        ),
        "hints": Key("For each candidate, evidence from earlier proofs.", _measures(HINTS)),
    }
    return Layout("", choices, about, keys)


TABLES = Tables(
    _layout,
    metrics={
        "is_success": "The picks prove the conjecture.",
        "score": "The same as `is_success`.",
        "recall": "The share of a known proof that was picked.",
        "picks": "The number of picked premises.",
    },
    arguments={
        "task": "`random` generates libraries of 400 formulas, whose theorems follow from chains "
        "of earlier lemmas. You can also give a TPTP file or a `Library`, which `held_out` divides "
        "among the splits. A list of libraries is the same in every split.",
        "hints": "Whether the observation has `hints`. Without them, earlier proofs also play no "
        "part in choosing the candidates.",
        "proofs": "A file of known proofs, for a TPTP file.",
        "judge": "With `proofs`, the picks must include all the premises of a known proof. That is "
        "fast, and can be replayed. With `prover`, E tries to find a proof from them. Its verdicts "
        "are cached, and in training the proofs that it finds become known proofs.",
        "prover_seconds": "E's time for one verdict.",
        "budget": "The most premises that an episode may pick.",
        "candidates": "The number of formulas that the agent can choose from.",
        "libraries": "The number of generated libraries.",
        "held_out": "Which theorems of a library are kept for the test. `random` takes a tenth, by "
        "a hash of their names, and `later` takes the last fifth. Another tenth is kept for "
        "validation. Training sees the proofs of neither.",
    },
)

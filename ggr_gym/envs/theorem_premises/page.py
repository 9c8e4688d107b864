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


def _layout(dynamics: Dynamics) -> Layout:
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


TABLES = Tables(
    _layout,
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

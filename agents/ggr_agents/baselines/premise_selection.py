"""Premise selection by hand: a shortest proof, and Bayes's rule where premises are unread."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np

from ggr_agents.baselines import premise_posterior, premise_trees
from ggr_agents.baselines.common import Arguments, best_legal, row_by_row
from ggr_agents.usage import counts_as_search, usage
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, Observation, ObservationBatch
from ggr_gym.envs.premise_selection.state import (
    ARRIVES,
    FIRST_PICK,
    FOLLOWS,
    REFUSE,
    SUBMIT,
    UNREAD,
)
from ggr_gym.envs.premise_selection.walks import KIND, PICKED
from ggr_gym.errors import InputError
from ggr_gym.logic import inferences
from ggr_gym.logic.formulas import ALL, KINDS, Formula, KnowledgeBase
from ggr_gym.logic.prover import prove

_Path = tuple[tuple[int, int], ...]
"""Each premise on the way from the subject to the predicate, and the direction it is read in."""


def _steps(kind: int, direction: int) -> Array:
    matrix = np.zeros((len(inferences.PHASES),) * 2)
    for before, after in inferences.MOVES[kind, direction]:
        matrix[before, after] = 1
    return matrix


_STEPS = {(kind, direction): _steps(kind, direction) for kind, direction in inferences.MOVES}
_CHANCES = {key: (4 if key[0] == ALL else 1) / 14 for key in _STEPS}  # of a premise off the proof
_FORESEEN = 4
_ANY_STEP = sum(_CHANCES[key] * steps for key, steps in _STEPS.items())


def scripted(arguments: Arguments, foresees: bool = False) -> Actor:
    if arguments.get("scaled"):
        if not (arguments.get("hints", True) and arguments.get("path_hints")):
            raise InputError("a heuristic needs the path hints, or scaled=False")
        return _by_hints
    shortest, longest = arguments.get("lengths", (1, 5))
    lengths = range(shortest, longest + 1)
    invalid = arguments.get("invalid", 0.25)

    def act(seen: Observation, mask: Array) -> int:
        if foresees:
            usage.searches += 1
        if "conditions" in seen and "status" in seen:
            return premise_trees.look_and_guess(seen, mask, lengths, foresees)
        if "status" in seen:
            return _look_and_guess(seen, mask, lengths, invalid, foresees)
        return (premise_trees.prove if "conditions" in seen else _prove)(seen, mask)

    return row_by_row(act)


def search(arguments: Arguments) -> Actor:
    return counts_as_search(scripted(arguments, foresees=True))


def posterior(arguments: Arguments) -> Actor:
    if arguments.get("task") != "endless-trees" or arguments.get("looks") is None:
        raise InputError("posterior is for Hard's unread premises; use search")
    shortest, longest = arguments.get("lengths", (1, 5))
    known = {"sizes": range(shortest, longest + 1), "invalid": arguments.get("invalid", 0.25)}
    return row_by_row(partial(premise_posterior.look_and_answer, **known))


def _by_hints(observation: ObservationBatch, mask: Array) -> Array:
    hints = observation["hints"]
    scores = 1.0 * hints[..., FOLLOWS] * hints[..., ARRIVES]
    scores[:, REFUSE] = 0.5
    scores[:, SUBMIT] = 2 * hints[:, SUBMIT, ARRIVES]
    return best_legal(scores, mask)


def _prove(seen: Observation, mask: Array) -> int:
    def formula(row: Array) -> Formula:
        return Formula(KINDS[row[KIND] - 1], str(row[1]), str(row[2]))

    premises = [formula(row) for row in seen["premises"] if row[KIND]]
    proof = prove(KnowledgeBase(premises), formula(seen["hypothesis"]))
    if proof is None:
        return REFUSE
    picks = (FIRST_PICK + premises.index(premise) for premise in proof.premises)
    return next((pick for pick in picks if mask[pick]), SUBMIT)


def _look_and_guess(
    seen: Observation, mask: Array, lengths: range, invalid: float, foresees: bool
) -> int:
    """Weigh each path as the proof. Look while that can help, and then pick the likeliest path.

    It looks at the premise most likely to be in the proof, or with `foresees` at the one whose
    answer is expected to leave the likeliest path likeliest.
    """
    kinds = seen["premises"][:, KIND]
    picked = set(np.flatnonzero(seen["premises"][:, PICKED]))
    weights = {}
    doubt = 0.0
    for path in _paths(seen, lengths):
        if picked <= dict(path).keys():
            valid, near_miss = _weigh(seen, path)
            if valid:
                weights[path] = valid
            else:
                doubt += invalid / (1 - invalid + 1e-9) * near_miss
    if not weights:
        return REFUSE
    best = max(weights, key=weights.__getitem__)
    if not picked and any(kinds[premise] == UNREAD for premise, _ in best):
        if seen["status"][0]:
            return FIRST_PICK + len(kinds) + _where_to_look(seen, weights, foresees)
        if doubt > weights[best]:
            return REFUSE
    return next((FIRST_PICK + premise for premise, _ in best if premise not in picked), SUBMIT)


def _where_to_look(seen: Observation, weights: dict[_Path, float], foresees: bool) -> int:
    mass: Counter[int] = Counter()
    for path, weight in weights.items():
        mass.update({p: weight for p, _ in path if seen["premises"][p, KIND] == UNREAD})

    def expected_best(premise: int) -> float:
        return sum(
            chance
            * max(
                _weigh(seen, p, (premise, *found))[0] if premise in dict(p) else w
                for p, w in weights.items()
            )
            for found, chance in _CHANCES.items()
        )

    likeliest = [premise for premise, _ in mass.most_common(_FORESEEN if foresees else 1)]
    return max(likeliest, key=expected_best) if foresees else likeliest[0]


def _paths(seen: Observation, lengths: range) -> Iterator[_Path]:
    leaving = defaultdict(list)
    for index, (kind, one, other, _) in enumerate(seen["premises"].tolist()):
        if kind:
            leaving[one].append((index, inferences.FORWARDS, other))
            leaving[other].append((index, inferences.BACKWARDS, one))
    _, subject, predicate = seen["hypothesis"].tolist()
    pending: list[tuple[_Path, tuple[int, ...]]] = [((), (subject,))]
    while pending:
        path, visited = pending.pop()
        if visited[-1] == predicate:
            if len(path) in lengths:
                yield path
        elif len(path) < lengths[-1]:
            onward = (each for each in leaving[visited[-1]] if each[2] not in visited)
            pending += [((*path, (index, way)), (*visited, term)) for index, way, term in onward]


def _weigh(
    seen: Observation, path: _Path, supposed: tuple[int, int, int] = (-1, 0, 0)
) -> tuple[float, float]:
    """The odds that a path was planted as a proof, and as one with a spoiled premise.

    A planted path is taken to be a random one that happens to be valid. The more premises a
    constant has, the more long paths there are by chance. `supposed` is an unread premise, with a
    kind and a direction to assume for it.
    """
    asked = KINDS[seen["hypothesis"][KIND] - 1]
    kinds = seen["premises"][:, KIND]
    valid = prior = np.eye(len(inferences.PHASES))[inferences.START[asked]]
    spoiled = np.zeros_like(valid)
    degree = 2 * np.count_nonzero(kinds) / len(seen["constants"])
    for premise, direction in path:
        step = _ANY_STEP if kinds[premise] == UNREAD else _STEPS[kinds[premise] - 1, direction]
        if premise == supposed[0]:
            step = _STEPS[supposed[1], direction ^ supposed[2]]
        prior = prior @ _ANY_STEP
        spoiled = spoiled @ step + valid @ _ANY_STEP
        valid = valid @ step
    accepted = inferences.ACCEPTED[asked]
    scale = degree ** -len(path) / max(prior[accepted].sum(), 1e-30)
    return valid[accepted].sum() * scale, spoiled[accepted].sum() * scale / len(path)

"""The compiled solvers of the Open ids, their guides, and the algorithm that trains those."""

import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib.common.maskable.evaluation import evaluate_policy

from ggr_agents import load_agent
from ggr_agents.acting.evaluation import evaluate
from ggr_agents.discovery import discover
from ggr_agents.networks.guides import GrammarGuide
from ggr_agents.records.shipped import shipped_weights
from ggr_agents.solvers.deadlines import Deadline, widths
from ggr_agents.solvers.grammars import prior as priors
from ggr_agents.solvers.grammars.annealing import Annealing
from ggr_agents.solvers.grammars.network import learned_guesses
from ggr_agents.solvers.grammars.solver import _LEARNED, GrammarSolver, prior_for
from ggr_agents.solvers.grammars.statistics import SHARE, Statistics, statistics_of
from ggr_agents.solvers.layers import Layers
from ggr_agents.training import GGRPolicy, SB3VecEnv, SolverImitation
from ggr_gym import InputError, Transduction
from ggr_gym.envs.registry import make_dynamics
from ggr_gym.rules.grammar_tables import table

GRAMMARS, DFAS, CASCADES = (
    "GGRGrammarInduction-Open-v0",
    "GGRQuotient-Open-v0",
    "GGRCascade-Open-v0",
)
SMALL = {GRAMMARS: {"words": 3, "pairs": 16, "depth": 1, "steps": 48}, CASCADES: {"rules": 6}}


def started(count, **arguments):
    batch = make_dynamics(GRAMMARS, count, split="validation", **arguments)
    batch.start(np.arange(count), np.arange(count))
    return batch


def sides_of(batch, row):
    return batch.observation["inputs"][row], batch.observation["outputs"][row]


def shipped_prior(inputs, outputs):
    return prior_for(inputs, outputs, 12, shipped_weights("grammar-induction-open"))


def fitted(batch, weights, effort):
    count = 0
    for row in range(batch.size):
        solver = GrammarSolver(batch.observe(batch.observation, row), weights)
        count += len(solver.practise(effort)[1])
    return count


def test_the_share_of_a_words_pairs_with_a_symbol_is_that_of_counting():
    inputs, outputs = sides_of(started(1), 0)
    links = statistics_of(inputs[None], outputs[None], 12, 22).links[0]
    for word, symbol in np.ndindex(12, 22):
        having = outputs[(inputs == word).any(1)]
        wanted = (having == symbol).any(1).sum() / (len(having) + 0.5)
        assert links[word, symbol, SHARE] == pytest.approx(wanted)


def test_numpy_and_torch_run_the_same_network():
    batch, guide = started(3), GrammarGuide()
    statistics = statistics_of(batch.observation["inputs"], batch.observation["outputs"], 12, 22)
    ours = learned_guesses(Layers(guide.weights()), statistics)
    layers = Layers(dict(guide.named_parameters()), torch)
    theirs = learned_guesses(layers, Statistics(*map(torch.as_tensor, statistics)))
    for array, tensor in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(array, tensor.detach(), atol=1e-3)


def test_the_prior_does_not_depend_on_the_names_of_words_or_the_order_of_pairs():
    inputs, outputs = sides_of(started(1), 0)
    rng = np.random.default_rng(0)
    names = np.array([*rng.permutation(12), *range(12, 22), -1], np.int16)
    order = rng.permutation(len(inputs))
    before = shipped_prior(inputs, outputs)
    after = shipped_prior(names[inputs[order]], names[outputs[order]])
    np.testing.assert_allclose(after.roles[names[:12]], before.roles[:12], atol=0.2)


def test_guesses_that_describe_a_grammar_give_it_back():
    batch = started(30)
    checked = 0
    for hidden in batch.source.problems.grammar_tables:
        if hidden[2::3, table.SHAPE].any():
            continue  # a prior has one right side for each word
        shapes = (13, priors.ROLES), (13, 22), (13, 26, 3), (13, 26, 3), (13,)
        known = priors.Guesses(*(np.zeros(shape, np.float32) for shape in shapes))
        priors.describe(hidden, known, 0)
        odds = (8 * each - 4 for each in known[:3])
        prior = priors.prior_of(priors.Guesses(*odds, *known[3:]), np.ones(13, bool))
        (drawn,) = table.new_grammar_tables(1, 12)
        priors.draw_grammar(np.zeros(1, np.uint64), prior, 0.0, drawn, np.zeros(table.MOST_ITEMS))
        if (
            max(
                np.bincount(rule[table.ITEMS :][: rule[table.SIZE]]).max(initial=0)
                for rule in hidden
            )
            <= 3
        ):
            np.testing.assert_array_equal(drawn, hidden)
            checked += 1
    assert checked >= 10


def test_a_wrong_prior_fades_and_the_pairs_are_fitted_all_the_same():
    batch = started(9)
    fits = 0
    for row in range(8):
        inputs, outputs = sides_of(batch, row)
        of_another = prior_for(
            *sides_of(batch, row + 1), 12, shipped_weights("grammar-induction-open")
        )
        if of_another.alone.shape[1] > outputs.max():
            annealing = Annealing(inputs, outputs, of_another, _LEARNED)
            annealing.run(Deadline(300_000, lambda search=annealing: search.judged))
            fits += not annealing.wrong
    assert fits >= 3


def test_the_learned_prior_fits_more_grammars_than_that_by_hand_for_the_same_work():
    batch = started(60)
    learned = fitted(batch, shipped_weights("grammar-induction-open"), 3000)
    assert learned >= 45
    assert learned > 1.5 * fitted(batch, None, 3000)


def test_in_one_pass_the_policy_beats_the_heuristic():
    policy, scripted = (
        evaluate(agent, GRAMMARS, "validation", 48)["score"] for agent in ("policy", "scripted")
    )
    assert policy > 0.7
    assert policy > scripted > 0.45


@pytest.mark.parametrize("agent", ["policy", "search", "scripted"])
@pytest.mark.parametrize("env_id", [GRAMMARS, DFAS, CASCADES])
def test_any_agent_can_be_given_seconds(ggr, env_id, agent):
    sizes = {GRAMMARS: ("words=3", "steps=64"), DFAS: ("states=8", "strings=200")}
    settings = [part for each in sizes.get(env_id, ["rules=3"]) for part in ("--set", each)]
    given = "--env", env_id, "--agent", agent, "--episodes", 4, *settings, "--json"
    alone = ggr("evaluate", *given).json
    timed = ggr("evaluate", *given, "--seconds", 0.3).json
    assert timed["seconds"] > 0
    assert timed["reward"] > 0.8 * alone["reward"]


def test_seconds_are_refused_where_they_make_no_sense():
    with pytest.raises(InputError, match="give only one"):
        evaluate("search", CASCADES, search=10, seconds=1)
    with pytest.raises(InputError, match="seconds"):
        evaluate("search", CASCADES, seconds=0)
    with pytest.raises(InputError, match="runs no solver"):
        load_agent("GGRQuotient-v0", seconds=1)


def test_an_agent_with_seconds_solves_a_problem_from_its_observation_alone():
    env = gym.make(GRAMMARS, words=3, split="validation")
    act = load_agent(GRAMMARS, "policy", seconds=30)
    observation, info = env.reset(options={"problem": 0})
    while "is_success" not in info:
        observation, *_, info = env.step(act(observation, info["action_mask"]))
    assert info["is_success"]


def test_beams_widen_to_fill_the_time_and_never_pass_it():
    costs = []
    for width in widths(Deadline(1000, lambda: sum(costs)), widest=10**6):
        costs.append(3 + width)
    assert 800 < sum(costs) <= 1000


@pytest.mark.slow
@pytest.mark.parametrize(("env_id", "steps"), [(GRAMMARS, 9000), (CASCADES, 1500)])
def test_a_guide_learns_from_its_own_solutions_and_is_saved(tmp_path, env_id, steps):
    def reward(model):
        envs = SB3VecEnv(gym.make_vec(env_id, 32, split="validation", **SMALL[env_id]))
        envs.seed(0)
        return evaluate_policy(model, envs, 64, warn=False)[0]

    envs = SB3VecEnv(gym.make_vec(env_id, 8, **SMALL[env_id]))
    envs.dynamics.expert_actions = None
    model = SolverImitation("GuidePolicy", envs, learning_rate=0.005, seed=0)
    before = reward(model)
    model.learn(steps).save(tmp_path / "model")
    loaded = SolverImitation.load(tmp_path / "model")
    assert reward(loaded) == reward(model) > before + 0.1
    assert loaded.judged == model.judged > steps


def test_the_algorithm_says_what_it_needs():
    cascades = SB3VecEnv(gym.make_vec(CASCADES, 2))
    with pytest.raises(InputError, match="GuidePolicy"):
        SolverImitation(GGRPolicy, cascades)
    with pytest.raises(InputError, match="effort"):
        SolverImitation("GuidePolicy", cascades, effort=0)
    with pytest.raises(InputError, match="no solver to guide"):
        SolverImitation("GuidePolicy", SB3VecEnv(gym.make_vec("GGRQuotient-v0", 2)))
    with pytest.raises(InputError, match="scaled"):
        SolverImitation("GuidePolicy", SB3VecEnv(gym.make_vec(CASCADES, 2, scaled=True)))


def test_a_run_counts_what_its_solver_judged_and_goes_on_counting(ggr):
    briefly = "--set", "validation.episodes=4", "--set", "solver_imitation.envs=4", "--json"
    first = ggr("train", "cascade-open", "--steps", 30, "--out", "run", *briefly).json
    second = ggr("train", "run", "--resume", "--steps", 90, "--json").json
    assert second["judged"] > first["judged"] > 0


def test_discover_finds_an_open_grammar_and_imports_no_torch():
    batch = started(8)
    found = [discover(Transduction.from_pairs(batch.data(row))).grammar for row in (1, 2, 3)]
    assert [each.accuracy(batch.data(row)) for row, each in enumerate(found, 1)] == [1, 1, 1]
    program = (
        "import sys; from ggr_agents.discovery import discover; from ggr_gym.tasks import language;"
        "discover(language('miniscan').train); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)

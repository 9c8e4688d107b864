"""The levels' problems and scores, against independent answers."""

import pickle
import random
from itertools import product

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from ggr_agents.acting.actors import expert_actor, random_actor
from ggr_gym import InputError, Transduction
from ggr_gym.envs.registry import env_ids, environment, make_dynamics
from ggr_gym.envs.rule_writing import items
from ggr_gym.logic.prover import find_clash
from ggr_gym.tasks import random_language
from ggr_gym.tasks.random_machines import random_machine
from ggr_gym.tasks.random_proofs import random_questions
from ggr_gym.transducers.machine import Arc, Transducer
from ggr_gym.transducers.minimisation import minimise
from strategies import LEVEL_IDS
from trivial import trivial_plays

every_level = pytest.mark.parametrize("env_id", LEVEL_IDS)


def finish(env, choose):
    steps = [env.step(choose())]
    while not steps[-1][2]:
        steps.append(env.step(choose()))
    return steps


def at_random(env, seed):
    rng = np.random.default_rng(seed)
    return lambda: rng.choice(np.flatnonzero(env.action_masks()))


@every_level
def test_the_gymnasium_checker_passes_and_observations_stay_in_their_space(env_id):
    env = gym.make(env_id).unwrapped
    check_env(env, skip_render_check=True)
    assert ("hints" in env.observation_space.spaces) == ("Easy" in env_id)
    for seed in range(30):
        env.reset(seed=seed)
        for observation, *_, info in finish(
            env, at_random(env, seed) if seed % 2 else env.expert_action
        ):
            assert observation in env.observation_space
            assert info["action_mask"].any()
        assert 0 <= info["score"] <= 1


@pytest.mark.slow
@every_level
def test_the_expert_scores_and_thoughtless_play_does_not(env_id):
    dynamics = make_dynamics(env_id, 300, split="test")

    def score(actor):
        dynamics.play(range(300), actor)
        return dynamics.metrics["score"].mean()

    assert score(expert_actor(dynamics)) >= 0.9
    assert score(random_actor(np.random.default_rng(0))) <= 0.15
    for name, play in trivial_plays(env_id).items():
        assert score(play(dynamics)) <= 0.15, name


@every_level
def test_no_first_observation_occurs_in_two_splits(env_id):
    def observations(split, count):
        seen, _ = gym.make_vec(env_id, count, split=split).reset(options={"problem": range(count)})
        return {b"".join(array[row].tobytes() for array in seen.values()) for row in range(count)}

    train, validation, test = map(observations, ("train", "validation", "test"), (3000, 200, 200))
    assert len(test) > 170
    assert not train & test
    assert not validation & (train | test)


@every_level
def test_a_problem_depends_on_its_index_alone(env_id):
    env, envs = gym.make(env_id).unwrapped, gym.make_vec(env_id, 3)
    envs.reset(seed=1)
    seen, _ = envs.reset(options={"problem": [0, 2**31 - 1, 2**31 - 1]})
    alone, _ = env.reset(options={"problem": 2**31 - 1})
    done = False
    while not done:
        assert data_equivalence(alone, {key: array[2] for key, array in seen.items()})
        alone, reward, done, _, _ = env.step(env.expert_action())
        seen, rewards, ended, _, _ = envs.step(envs.expert_action())
        assert (rewards[1], rewards[2], ended[2]) == (reward, reward, done)


@every_level
def test_a_masked_action_plays_the_first_legal_one(env_id):
    env, tried = gym.make(env_id).unwrapped, 0
    for seed in range(20):
        mask = env.reset(seed=seed)[1]["action_mask"]
        state, plain = env.get_state(), env.step(mask.argmax())
        for masked in np.flatnonzero(mask == 0):
            env.set_state(state)
            assert data_equivalence(env.step(masked), plain)
            tried += 1
    assert tried or mask.all()


@pytest.mark.parametrize("env_id", env_ids())
def test_a_state_is_small_and_continues_identically_in_another_environment(env_id):
    env, other = (gym.make(env_id).unwrapped for _ in range(2))
    for seed in range(8):
        env.reset(seed=seed)
        for _ in range(3 * seed if "Grammar" in env_id else 1):
            env.step(env.expert_action())
        state = pickle.dumps(env.get_state())
        assert len(state) < 100_000

        def future(env, seed=seed):
            return finish(env, at_random(env, seed)), env.reset(), finish(env, env.expert_action)

        expected = future(env)
        for each in (env, other):
            each.set_state(pickle.loads(state))
            assert data_equivalence(future(each), expected, exact=True)
    stranger = gym.make(env_id, split="test").unwrapped
    with pytest.raises(InputError, match="restore a state where it was taken"):
        stranger.set_state(env.get_state())


@every_level
def test_a_pickled_environment_continues_identically(env_id):
    env = gym.make(env_id).unwrapped
    env.reset(seed=0)
    finish(env, env.expert_action)
    env.reset()
    env.get_state()
    futures = []
    for each in (pickle.loads(pickle.dumps(env)), env):
        state, steps = each.get_state(), finish(each, at_random(each, 0))
        each.set_state(state)
        futures.append((steps, finish(each, each.expert_action), each.reset()))
    assert data_equivalence(*futures, exact=True)


@pytest.mark.parametrize("env_id", env_ids())
def test_the_expert_is_legal_after_any_mistakes(env_id):
    env, rng = gym.make(env_id).unwrapped, np.random.default_rng(0)

    def choose():
        action = env.expert_action()
        assert env.action_masks()[action]
        return action if rng.random() < 0.7 else rng.choice(np.flatnonzero(env.action_masks()))

    for seed in range(30):
        env.reset(seed=seed)
        finish(env, choose)


@pytest.mark.parametrize(
    ("env_id", "metric", "least"),
    [
        ("GGRRuleSearch-v0", "is_success", 0.9),
        ("GGRGrammarInduction-v0", "held_out_accuracy", 0.85),
        ("GGRQuotient-v0", "compression", 0.6),
        ("GGRTransducerEdges-v0", "is_success", 1),
        ("GGRPremiseSelection-v0", "is_success", 1),
    ],
)
def test_the_first_ids_have_an_expert(env_id, metric, least):
    dynamics = make_dynamics(env_id, 100)
    problems = np.arange(100) * dynamics.problem_count // 100
    dynamics.play(problems, expert_actor(dynamics))
    assert dynamics.metrics[metric].mean() >= least


@pytest.mark.parametrize("env_id", ["GGRRuleSearch-Medium-v0", "GGRGrammarInduction-Medium-v0"])
def test_plain_derivation_gives_the_generated_pairs(env_id):
    env = gym.make(env_id, split="test", operators=[1, 3, 6]).unwrapped
    for problem in range(60):
        env.reset(options={"problem": problem})
        table = env.dynamics.table
        held_out = table.pairs[table.tasks[1].first : table.tasks[1].last]
        assert env.dynamics.hidden_grammar().accuracy(env.dynamics.data() | dict(held_out)) == 1
        assert not env.dynamics.data().keys() & dict(held_out).keys()
        assert bool(held_out) == ("Grammar" in env_id)


def test_the_cursor_writes_classes_copies_and_calls_of_several_symbols():
    pairs = {"go up": "U G", "go down": "D G", "go twice up k": "U G U G k", "go": "G"}
    task = [Transduction.from_pairs(pairs)]
    env = gym.make("GGRRuleSearch-Medium-v0", task=task, classes={"way": ["up", "down"]}).unwrapped
    env.reset(options={"problem": 3})
    number = {tuple(move): n for n, move in enumerate(env.dynamics.actions.tolist())}
    pattern = [(items.START, 0), (items.KEEP, 0), (items.WORD, 1), (items.WORD, 0)]
    for move in [*pattern, (items.CALL_PAIR, 1), (items.CALL_PAIR, 1), (items.COPY, 2)]:
        assert env.action_masks()[number[move]]
        *_, done, _, info = env.step(number[move])
    assert str(env.dynamics.rule()) == "T($x twice $y:way $z:word) = T($x $y) T($x $y) $z"
    assert (done, info["relative_err"], info["confirmed"]) == (True, 0, 1)


def test_withheld_sub_phrases_are_not_shown():
    def spans_shown(withheld):
        seen, _ = gym.make_vec("GGRRuleSearch-Hard-v0", 50, withheld=withheld).reset(seed=0)
        texts = [[bytes(row.tolist()).strip(b"\0") for row in rows] for rows in seen["inputs"]]
        return sum(other in target for target, *others in texts for other in others if other)

    assert spans_shown(1) == 0 < spans_shown(0.6) < 0.6 * spans_shown(0)


def hidden_machine(dynamics):
    hidden = dynamics.source.hidden
    places = product(range(hidden.facts[0].states), range(hidden.facts[0].inputs))
    return Transducer(
        [
            Arc(s, f"i{c}", (f"o{hidden.labels[0, s, c]}",), hidden.targets[0, s, c])
            for s, c in places
        ],
        0,
    )


def test_an_unfolded_machine_has_the_hidden_one_as_its_smallest_form():
    env = gym.make("GGRQuotient-Medium-v0").unwrapped
    for seed in range(40):
        env.reset(seed=seed)
        smallest = minimise(env.dynamics.machine())
        assert len(env.dynamics.machine().states) > len(smallest.states)
        assert len(smallest.states) == len(hidden_machine(env.dynamics).states)
        assert finish(env, env.expert_action)[-1][4]["states"] == len(smallest.states)


def test_the_score_of_a_learned_machine_is_its_exact_error_on_all_inputs():
    env, scores = gym.make("GGRQuotient-Hard-v0", max_length=4, traces=12).unwrapped, set()
    inputs = list(product(["i0", "i1"], repeat=8))
    for seed in range(12):
        env.reset(seed=seed)
        score = finish(env, env.expert_action)[-1][4]["score"]
        machines = hidden_machine(env.dynamics), env.dynamics.machine()
        true, learned = (np.array([machine(text) for text in inputs]) for machine in machines)
        columns = (true[np.array(inputs) == token] for token in ("i0", "i1"))
        one_state = sum(min((each == "o0").sum(), (each == "o1").sum()) for each in columns)
        assert score == pytest.approx(max(0, 1 - (true != learned).sum() / max(one_state, 1e-9)))
        scores.add(score)
    assert len(scores) > 5


@pytest.mark.parametrize("level", ["Easy", "Medium", "Hard"])
def test_the_checker_agrees_with_each_generated_question(level):
    env, valid = gym.make(f"GGRPremiseSelection-{level}-v0").unwrapped, 0
    shortest, longest = environment(env.spec.id).defaults()["lengths"]
    for seed in range(100):
        env.reset(seed=seed)
        question, info = env.dynamics.question(), finish(env, env.expert_action)[-1][4]
        assert not find_clash(question.base)
        assert question.accepts(None if info["refused"] else env.dynamics.picked())
        # Among trees the prover may find another proof than the one that was planted.
        assert question.length in (0, *range(shortest, longest + 1 + 2 * (level == "Hard")))
        valid += question.length > 0
    assert 80 < valid < 100


def test_a_premise_shows_its_kind_only_after_a_look():
    env = gym.make("GGRPremiseSelection-Hard-v0").unwrapped
    seen, _ = env.reset(seed=0)
    first_look = 2 + len(seen["premises"])
    for looks in range(4):
        unread = seen["premises"][seen["premises"][:, 0] == 5]
        assert len(unread) == len(seen["premises"]) - looks
        terms = seen["conditions"][seen["premises"][:, 0] == 5]
        assert not unread[:, 1:].any()
        assert ((terms[:, :-1] < terms[:, 1:]) | (terms[:, 1:] == 0)).all()
        seen, *_, info = env.step(first_look + looks)
    assert not info["action_mask"][first_look:].any()


def test_no_generated_test_question_is_in_the_training_pool():
    def observations(split):
        arguments = {"task": "implications", "lengths": (1, 3), "constants": 6, "split": split}
        envs = gym.make_vec("GGRPremiseSelection-v0", 500, **arguments)
        seen, _ = envs.reset(options={"problem": range(500)})
        return {seen["premises"][r].tobytes() + seen["hypothesis"][r].tobytes() for r in range(500)}

    assert not observations("train") & observations("test")


def small_language(index, split):
    return random_language(index, split, examples=40, test_examples=0).train


def small_machine(index, split):
    return random_machine(random.Random(f"{split} {index}"), 4, 2, 2)


def small_question(index, split):
    return random_questions(index % 7 + 1, split)[-1]


@pytest.mark.parametrize(
    ("family", "generator", "arguments"),
    [
        ("RuleSearch", small_language, {}),
        ("GrammarInduction", small_language, {}),
        ("Quotient", small_machine, {}),
        ("TransducerEdges", small_machine, {}),
        ("PremiseSelection", small_question, {"max_premises": 12, "max_constants": 10}),
    ],
)
def test_a_task_is_a_list_or_a_generator(family, generator, arguments):
    env_id = f"GGR{family}-Medium-v0"
    for task in ([generator(n, "train") for n in range(3)], generator):
        env, total = gym.make(env_id, task=task, render_mode="ansi", **arguments).unwrapped, 0
        assert (env.problem_count == 2**31) == callable(task)
        for seed in range(4):
            env.reset(seed=seed)
            state, steps = env.get_state(), finish(env, env.expert_action)
            env.reset()
            env.set_state(state)
            assert data_equivalence(steps, finish(env, env.expert_action))
            assert env.render()
            total += steps[-1][4]["score"]
        assert total > 1.5


@pytest.mark.parametrize(
    "env_id", [*env_ids("default"), *(each for each in LEVEL_IDS if "Hard" in each)]
)
@pytest.mark.parametrize("bad", [None, "many", -1, {}])
def test_a_bad_argument_is_named(env_id, bad):
    name = "budget" if "Theorem" in env_id else "invalid" if "Premise" in env_id else "noise"
    with pytest.raises(InputError, match=name):
        gym.make(env_id, **{name: bad})
    with pytest.raises(InputError, match="item 0 of the task"):
        gym.make(env_id.replace("Induction-Hard", "Induction-Medium"), task=[bad])


def test_arguments_that_allow_no_problem_are_refused():
    env = gym.make("GGRQuotient-Easy-v0", states=2, copies=1, split="test", max_kept=2)
    tiny = gym.make("GGRPremiseSelection-Easy-v0", constants=2, lengths=(1, 1), split="test")
    assert env.reset(seed=0)
    with pytest.raises(InputError, match="allow larger problems"):
        tiny.reset(seed=0)


@pytest.mark.parametrize("env_id", [each for each in LEVEL_IDS if "Hard" in each])
def test_each_step_is_described_and_drawn(env_id):
    env = gym.make(env_id, render_mode="rgb_array").unwrapped
    env.reset(seed=0)
    first = env.render()
    for _ in range(4):
        legal = np.flatnonzero(env.action_masks())
        assert len({env.dynamics.describe(0, action) for action in legal}) == len(legal)
        env.step(env.expert_action())
    assert (env.render() != first).any()

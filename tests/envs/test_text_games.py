"""What the three text environments share, and the graded reward."""

import re

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from ggr_agents import load_agent
from ggr_gym.envs.ids import TEXT_ENVS
from ggr_gym.envs.text import trl
from ggr_gym.envs.text.env import game_of

GRAMMAR, CASCADE, PREMISE = TEXT_ENVS
LEVELS = [(env_id, level) for env_id in TEXT_ENVS for level in game_of(env_id).levels]
F = "```"


def started(env_id, problem=0, **arguments):
    env = gym.make(env_id, reward="graded", **arguments).unwrapped
    return env, env.reset(options={"problem": problem})[0]


def graded(env, answer):
    return env.game.verdict(answer, env.puzzle, "graded").reward("graded")


@pytest.mark.parametrize("env_id", TEXT_ENVS)
def test_it_keeps_gymnasiums_contract_and_its_solver_reads_only_the_prompt(env_id):
    check_env(gym.make(env_id, attempts=2).unwrapped, skip_render_check=True)
    env, prompt = started(env_id, 2)
    assert env.step(load_agent(env_id, "search")(prompt))[1] == 1
    assert graded(env, load_agent(env_id, "random")(prompt)) < 1


def cheats(env, prompt):
    """Lookup tables, copies and constants."""
    yield from ("", prompt, "none")
    if env.spec.id == GRAMMAR:
        pairs = [(" ".join(a), " ".join(b)) for a, b in env.puzzle.shown.items()]
        yield "\n".join(f"T({text}) = {output}" for text, output in pairs)
        yield from ("T($x) = $x", f"T($x) = {pairs[0][1]}", f"T($x:word) = {pairs[0][1]}")
    elif env.spec.id == CASCADE:
        yield "\n".join(f"{text} -> {output}" for text, output in env.puzzle.shown)
        yield "a -> a"
    else:
        base = env.puzzle.question.base
        yield "\n".join(map(base.spell, base.premises))
        yield base.spell(env.puzzle.question.hypothesis)


@pytest.mark.parametrize(("env_id", "level"), LEVELS)
def test_the_expert_earns_all_and_no_table_copy_or_constant_earns_any(env_id, level):
    for problem in [*range(6), 2**31 - 1]:
        env, prompt = started(env_id, problem, level=level, split="test")
        assert prompt in env.observation_space
        assert graded(env, env.expert_action()) == 1
        assert [answer for answer in cheats(env, prompt) if graded(env, answer)] == []


def test_each_right_rule_of_a_grammar_earns_more():
    env, _ = started(GRAMMAR, level="infix")
    rules = [str(rule) for rule in env.puzzle.grammar]
    rewards = [graded(env, "\n".join(rules[-count:])) for count in range(len(rules) + 1)[1:]]
    assert 0 == rewards[3] < rewards[4] < rewards[-1] == 1  # the four words are only copied
    assert rewards == sorted(rewards)
    assert env.step("\n".join(rules[-4:]))[4]["score"] == 0


@pytest.mark.parametrize(("env_id", "level"), [(CASCADE, "four"), (PREMISE, "chain")])
def test_a_part_of_the_solution_earns_a_part(env_id, level):
    rewards = []
    for problem in range(10):
        env, _ = started(env_id, problem, level=level)
        rewards.append(graded(env, env.game.solution(env.puzzle).rpartition("\n")[0]))
    assert 0.15 < sum(rewards) / 10 <= 0.5


@pytest.mark.parametrize(("reward", "ends"), [("exact", True), ("graded", False)])
def test_a_lookup_table_ends_the_attempts_only_under_the_released_reward(reward, ends):
    env = gym.make(GRAMMAR, reward=reward, attempts=2).unwrapped
    env.reset(seed=0)
    table = "\n".join(f"T({' '.join(a)}) = {' '.join(b)}" for a, b in env.puzzle.shown.items())
    assert env.step(table)[1:3] == (0, ends)


@pytest.mark.parametrize("env_id", TEXT_ENVS)
@pytest.mark.parametrize(
    ("answer", "reward"),
    [
        (f"<think>{F}\n§\n{F}</think>", 0),
        (f"<think>{F}\n§\n{F}</think>\n{F}\nwrong\n{F}", 0),
        (f"<think>cut short {F}\n§\n{F}", 0),
        (f"{F}\n§\n{F}</think> I give up.", 0),
        ("<think><answer>§</answer></think>", 0),
        (f"{F}\n§\n{F} or rather\n{F}\nwrong\n{F}", 0),
        (f"<think>{F}\nwrong\n{F}</think>§", 1),
        ("<answer>§</answer>", 1),
        (f"So: <answer>\n{F}\n§\n{F}\n</answer> That is all.", 1),
        (f"I will put it between {F} marks.\n{F}\n§\n{F}", 1),
        (f"{F} ggr\n§\n{F}", 1),
        (f"{F}`markdown\nHere:\n{F}\n§\n{F}\n{F}`", 1),
        (f"{F}\n{F}\n§\n{F}\n{F}", 1),
        (f"§\n{F}", 1),
        (f"{F}\n§\n{F}\n{F}", 1),
    ],
)
def test_only_the_final_answer_counts(env_id, answer, reward):
    env, _ = started(env_id, 2)
    assert env.step(answer.replace("§", env.game.solution(env.puzzle)))[1] == reward


@pytest.mark.parametrize("env_id", [CASCADE, PREMISE])
@given(text=st.text() | st.text("ab ->&\n`\ud800<>all are"))
def test_any_text_gets_a_reward(env_id, text):
    env, _ = started(env_id, 3, attempts=2)
    prompt, reward, *_ = env.step(text)
    assert reward == 0
    assert prompt in env.observation_space


@pytest.mark.parametrize("name", ["ggr_grammar", "ggr_cascade", "ggr_premise"])
def test_reasoning_gym_serves_each(name):
    reasoning_gym = pytest.importorskip("reasoning_gym")
    import ggr_gym.envs.text.reasoning  # noqa: F401

    entries = list(reasoning_gym.create_dataset(name, size=4, seed=2**31, reward="graded"))
    score = reasoning_gym.get_score_answer_fn(name)
    assert len({entry["question"] for entry in entries}) == 4
    assert {(score(e["answer"], e), score("no", e), score(None, e)) for e in entries} == {(1, 0, 0)}


def test_trls_reward_functions_take_text_or_messages():
    env, _ = started(CASCADE, 1, level="two")
    answers = [env.expert_action(), [{"role": "assistant", "content": "no"}]]
    columns = {"env_id": CASCADE, "problem": 1, "split": "train", "level": "two"}
    both = {name: [value] * 2 for name, value in columns.items()}
    assert trl.graded_reward(answers, **both) == trl.exact_reward(answers, **both) == [1, 0]


def test_trl_takes_a_step_with_them(tmp_path):
    library = pytest.importorskip("trl", reason="make trl installs it")
    sizes = {"max_steps": 1, "num_generations": 2, "per_device_train_batch_size": 2}
    config = library.GRPOConfig(
        tmp_path, **sizes, max_completion_length=4, bf16=False, report_to="none"
    )
    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    data = trl.dataset(PREMISE, 2, "step")
    trainer = library.GRPOTrainer(model, [trl.graded_reward, trl.exact_reward], config, data)
    assert trainer.train().global_step == 1
    assert "rewards/graded_reward/mean" in {key for log in trainer.state.log_history for key in log}


@pytest.mark.parametrize("env_id", TEXT_ENVS)
@pytest.mark.parametrize("line", ["- {}", "* `{}`", "2. {}", "{}  # as the pairs show"])
def test_a_right_answer_may_be_dressed_as_a_list(env_id, line):
    game = game_of(env_id)
    puzzle = game.puzzle(3, "train", None)
    lines = [
        each
        for each in game.solution(puzzle).split("\n")
        if not each.startswith(("format", "tokens"))
    ]
    answer = "\n".join(line.format(re.sub(r"->|(?<=\)) =", " =>", each)) for each in lines)
    assert game.verdict(f"```\n{answer}\n```", puzzle, "exact").score == 1


def test_only_the_models_own_last_words_are_rewarded():
    from ggr_gym.envs.text.trl import exact_reward

    game = game_of(CASCADE)
    right = game.expert(game.puzzle(3, "train", "two"))
    completions = [
        [{"role": "assistant", "content": [{"type": "text", "text": right}]}],
        [{"role": "assistant", "content": ""}, {"role": "tool", "content": right}],
        f"[THINK]\n{right}\n[/THINK]I give up.",
        "42",
    ]
    row = {"env_id": CASCADE, "problem": 3, "split": "train", "level": "two"}
    columns = {name: [value] * 3 + [None] for name, value in row.items()}
    assert exact_reward(completions, **columns) == [1, 0, 0, None]

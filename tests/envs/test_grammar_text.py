import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from ggr_agents import load_agent
from ggr_gym import Grammar, InputError
from ggr_gym.envs.text.grammars import grammar_in, judge
from ggr_gym.envs.text.prompts import pairs_in
from ggr_gym.tasks.puzzles import LEVELS, puzzle

ID = "GGRGrammarText-v0"


def started(problem=0, **arguments):
    env = gym.make(ID, **arguments).unwrapped
    return env, env.reset(options={"problem": problem})[0]


def test_it_keeps_gymnasiums_contract():
    check_env(gym.make(ID, attempts=2).unwrapped, skip_render_check=True)


@pytest.mark.parametrize("level", LEVELS)
def test_the_prompt_shows_every_rule_and_the_test_is_longer(level):
    for problem in [*range(8), 2**31 - 1]:
        env, prompt = started(problem, level=level, split="test")
        shown, (_, _, held_out, grammar) = pairs_in(prompt), env.puzzle
        assert prompt in env.observation_space
        assert min(map(len, held_out)) > max(map(len, shown))
        for rule in grammar:
            others = "\n".join(line for line in str(grammar).split("\n") if line != str(rule))
            assert judge(others, env.puzzle).train_accuracy < 1
        _, reward, done, _, info = env.step(env.expert_action())
        assert (reward, done, info["score"], info["level"]) == (1, True, 1, level)


@pytest.mark.parametrize("level", LEVELS)
def test_memorising_and_guessing_earn_nothing(level):
    guess, total = load_agent(ID, "random"), 0
    for problem in range(8):
        env, prompt = started(problem, level=level)
        lines = (f"T({' '.join(i)}) = {' '.join(o)}" for i, o in pairs_in(prompt).items())
        assert judge("\n".join(lines), env.puzzle)[:2] == (0, 1)
        total += env.step(guess(prompt))[1]
    assert total / 8 < 0.1


def test_discovery_solves_a_puzzle_from_its_prompt_alone():
    env, prompt = started(level="repetition")
    assert env.step(load_agent(ID, "search")(prompt, None))[1] == 1


def test_splits_share_no_problem():
    drawn = [puzzle(n, split).grammar for n in range(10) for split in ("train", "test")]
    assert len(set(drawn)) == 20


@pytest.mark.parametrize(
    "answer",
    [
        "RULE",
        "First\n```\nwrong\n```\nthen\n```ggr\nRULE\n```\nDone.",
        "  ~~~\r\nRULE\r\n  ~~~\r\n",
        "Cut short:\n```text\nRULE",
        "```\nRULE```",
        "Here it is: ```RULE```",
        "Here it is: ```ggr\nRULE\n```",
    ],
)
def test_the_grammar_is_the_last_fenced_block(answer):
    assert Grammar.parse(grammar_in(answer.replace("RULE", "T(a) = A")))("a") == ("A",)


def test_a_revision_sees_the_training_mistakes_and_nothing_held_out():
    env, _ = started(level="infix", attempts=3)
    start = pickle.loads(pickle.dumps(env.get_state()))
    prompt, reward, done, _, info = env.step("T($x) = é")
    assert (reward, done, "score" in info) == (0, False, False)
    assert "should give" in prompt
    assert prompt in env.observation_space
    assert not any(" ".join(text) in prompt for text in env.puzzle.held_out)
    assert "line 1, column" in env.step("T(oops")[0]
    assert env.step(env.expert_action())[1:3] == (1, True)
    env.set_state(start)
    assert env.step(env.expert_action())[1:3] == (1, True)
    with pytest.raises(gym.error.ResetNeeded):
        env.step("")


@given(st.text() | st.text('T()$x:*+= \n"#`\\\ud800classword->[]1'))
def test_any_text_gets_a_reward(text):
    env, _ = started(attempts=2)
    prompt, reward, *_ = env.step(text)
    assert reward == 0
    assert prompt in env.observation_space


@pytest.mark.parametrize(
    "text",
    [
        "format 2\nT($x) = T($x $x)",
        "format 2\nT($x:word* $y:word*) = T($y $x a) T($x b $y)",
        "T($x:word $y) = " + "T($y) " * 500 + "\nT($x) = $x",
        "T(" + " ".join(f"$v{n}:word*" for n in range(400)) + " end) = a",
        "T($x) = " + "T(" * 3000,
        "`" * 10**6,
        "```\n" * 10**5,
        "__import__('os').system('exit')",
    ],
    ids=range(8),
)
def test_a_runaway_grammar_earns_nothing(text):
    assert started(level="nested")[0].step(text)[1:3] == (0, True)


def test_bad_arguments_name_the_fix():
    with pytest.raises(InputError, match="did you mean 'nested'"):
        gym.make(ID, level="neste")
    with pytest.raises(InputError, match="an action is text"):
        started()[0].step(3)


def test_reasoning_gym_serves_and_scores_the_same_puzzles():
    reasoning_gym = pytest.importorskip("reasoning_gym")
    from ggr_gym.envs.text.reasoning import NAME

    entries = list(reasoning_gym.create_dataset(NAME, size=5, seed=3))
    score = reasoning_gym.get_score_answer_fn(NAME)
    assert [entry["metadata"]["level"] for entry in entries] != [LEVELS[0]] * 5
    for entry in entries:
        assert Grammar.parse(grammar_in(entry["answer"])).accuracy(pairs_in(entry["question"])) == 1
        assert (score(entry["answer"], entry), score("no", entry), score(None, entry)) == (1, 0, 0)


def test_reasoning_gym_takes_a_numpy_index_under_a_large_seed():
    reasoning_gym = pytest.importorskip("reasoning_gym")
    from ggr_gym.envs.text.reasoning import NAME

    dataset = reasoning_gym.create_dataset(NAME, size=5, seed=2**31)
    assert dataset[np.int64(3)] == dataset[3]

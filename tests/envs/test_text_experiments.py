"""The sizes of the text environments, their queries and drafts, and the adapters to trainers."""

import inspect
import json
import pickle
from functools import partial

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from ggr_agents import load_agent
from ggr_gym import InputError
from ggr_gym.envs.ids import TEXT_ENVS
from ggr_gym.envs.text import trl
from ggr_gym.envs.text.cascades import problem_in
from ggr_gym.envs.text.env import game_of

GRAMMAR, CASCADE, PREMISE = TEXT_ENVS


def started(env_id, problem=0, **arguments):
    env = gym.make(env_id, **arguments).unwrapped
    return env, env.reset(options={"problem": problem})[0]


def puzzles(env_id, count=12, **arguments):
    return [started(env_id, problem, **arguments)[0].puzzle for problem in range(count)]


def test_sizes_are_numbers_or_ranges():
    assert {len(each.rules) for each in puzzles(CASCADE, rules=(3, 5))} == {3, 4, 5}
    assert {len(each.shown) for each in puzzles(CASCADE, 3, level="two", pairs=9)} == {9}
    assert {each.question.length for each in puzzles(PREMISE, lengths=(8, 9))} == {8, 9}
    assert {len(each.grammar) for each in puzzles(GRAMMAR, 3, words=6, operators=5)} == {11}
    assert len(puzzles(GRAMMAR, 1, level="open", words=8, pairs=20)[0].shown) == 20


def test_a_list_of_levels_takes_turns_and_the_common_arguments_hold():
    assert [each.level for each in puzzles(CASCADE, 3, level=["one", "four"])] == [
        "one",
        "four",
        "one",
    ]
    env = gym.make(PREMISE, first_problem=7, num_problems=2)
    assert {env.reset(seed=seed)[1]["problem"] for seed in range(12)} == {7, 8}
    with pytest.warns(UserWarning, match="threads has no effect"):
        gym.make(PREMISE, threads=2)


@pytest.mark.parametrize(
    ("env_id", "arguments", "message"),
    [
        (CASCADE, {"rule": 3}, "did you mean 'rules'"),
        (CASCADE, {"rules": (5, 3)}, "rules"),
        (CASCADE, {"level": []}, "name at least one"),
        (CASCADE, {"task": "mine.tsv"}, "makes its own problems"),
        (GRAMMAR, {"level": "lexicon", "operators": 2}, "takes no operators"),
        (PREMISE, {"queries": 3}, "nothing to ask"),
    ],
)
def test_a_wrong_argument_names_the_fix(env_id, arguments, message):
    with pytest.raises(InputError, match=message):
        gym.make(env_id, **arguments)


def test_a_cascade_that_only_fits_the_pairs_scores_nothing():
    env, prompt = started(CASCADE, level="one", queries=1, pairs=1)
    ((old, new),) = env.puzzle.rules
    ((word, output),), _ = problem_in(prompt)
    narrow = [(word[n : n + 3], word[n : n + 3].replace(old, new)) for n in range(len(word))]
    rivals = [(old[1:], new[1:]), (old[:-1], new[:-1]), *narrow]
    fitting = next(r for r in rivals if r != (old, new) and word.replace(*r) == output)
    info = env.step("{} -> {}".format(*fitting))[4]
    assert (info["train_accuracy"], info["score"]) == (1, 0)


@pytest.mark.parametrize("env_id", [GRAMMAR, CASCADE])
def test_an_input_that_was_asked_about_is_shown_and_no_longer_scored(env_id):
    check_env(gym.make(env_id, queries=2).unwrapped, skip_render_check=True)
    env, _ = started(env_id, 2, queries=2)
    assert len(env.puzzle.shown) <= 4
    held_out = dict(env.puzzle.held_out)
    first, second, third, *_ = held_out
    spell = " ".join if env_id == GRAMMAR else str
    asks = "".join(f"<ask>{spell(text)}</ask>" for text in (first, second, third))
    prompt, reward, done, _, info = env.step(asks)
    assert (reward, done) == (0, False)
    assert f"{spell(first)} => {spell(held_out[first])}" in info["message"]
    assert "no queries left" in info["message"]
    assert f"\n{spell(third)} =>" not in prompt
    assert dict(env.puzzle.held_out).keys() == held_out.keys() - {first, second}
    state = pickle.loads(pickle.dumps(env.get_state()))
    assert "fits every pair" in env.step(f"<try>{env.expert_action()}</try>")[4]["message"]
    assert "Its mistakes" in env.step("<try>nothing</try>")[4]["message"]
    env.set_state(state)
    assert env.step(env.expert_action())[1:3] == (1, True)


@pytest.mark.parametrize("env_id", [GRAMMAR, CASCADE])
@given(text=st.text())
def test_any_query_gets_a_reply_and_the_episode_ends(env_id, text):
    env, _ = started(env_id, queries=1)
    steps = [env.step(f"<ask>{text}</ask><try>{text}</try>") for _ in range(7)]
    assert [step[2] for step in steps] == [False] * 6 + [True]
    assert all(step[0] in env.observation_space for step in steps)


def test_the_solver_asks_and_then_answers():
    solve = load_agent(CASCADE, "search")
    scores = []
    for problem in range(6):
        env, prompt = started(CASCADE, problem, level="one", queries=4)
        for _ in range(5):
            prompt, reward, done, *_ = env.step(solve(prompt))
        assert done
        scores.append(reward)
    assert sum(scores) >= 5


@pytest.mark.parametrize("env_id", TEXT_ENVS)
def test_an_answer_may_be_boxed(env_id):
    env, _ = started(env_id, 2)
    lines = env.game.solution(env.puzzle).replace("$", r"\$").replace("&", r"\&").split("\n")
    latex = r" \\ ".join(rf"\text{{{line}}}".replace("->", r"} \to \text{") for line in lines)
    for answer in "\n".join(lines), rf"\begin{{array}}{{l}} {latex} \end{{array}}":
        text = f"First \\boxed{{no}}\n```\nwrong\n```\nSo: $$\\boxed{{{answer}}}$$ Done."
        assert env.game.verdict(text, env.puzzle, "exact").score == 1


@pytest.mark.parametrize("name", ["ggr_grammar", "ggr_cascade", "ggr_premise"])
def test_each_step_of_a_curriculum_gives_problems(name):
    factory = pytest.importorskip("reasoning_gym.factory")
    import ggr_gym.envs.text.reasoning  # noqa: F401

    curriculum = factory.create_curriculum(name)
    questions = set()
    for _ in range(8):
        config = curriculum.generate_configuration({"seed": 1, "size": 1})
        data = factory.create_dataset(name, **vars(config))
        assert factory.get_score_answer_fn(name)(data[0]["answer"], data[0]) == 1
        questions.add(data[0]["question"])
        curriculum.increment_global_level()
    assert len(questions) >= 4


def test_the_tools_play_the_environments_own_episode():
    tools = trl.Experiments(CASCADE, queries=1, level="two")
    public = {name for name, _ in inspect.getmembers(trl.Experiments) if name[0] != "_"}
    assert public == {"reset", "get_reward", "ask", "try_draft", "answer"}
    env, _ = started(CASCADE, 5, queries=1, level="two")
    assert "<ask>" not in tools.reset(problem=5, prompt=[])
    assert tools.ask("abc") == env.step("<ask>abc</ask>")[4]["message"]
    assert "fits every pair" in tools.try_draft(env.expert_action())
    assert tools.get_reward() == 0
    assert tools.answer(env.expert_action()) == tools.answer("late") == "The episode has ended."
    assert tools.get_reward() == 1
    tools.reset(problem=6)
    assert tools.get_reward() == 0


def test_trl_calls_the_tools_and_takes_a_step(tmp_path, monkeypatch):
    library = pytest.importorskip("trl", reason="make trl installs it")
    import torch
    from transformers import AutoTokenizer
    from trl.chat_template_utils import qwen2_5_chat_template

    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    tokenizer = AutoTokenizer.from_pretrained(model)
    tokenizer.chat_template = qwen2_5_chat_template  # its own has no tools
    sizes = {"max_steps": 1, "num_generations": 2, "per_device_train_batch_size": 2}
    config = library.GRPOConfig(
        tmp_path,
        **sizes,
        max_completion_length=160,
        bf16=False,
        report_to="none",
        save_strategy="no",
    )
    trainer = library.GRPOTrainer(
        model,
        args=config,
        train_dataset=trl.numbered_problems(1),
        processing_class=tokenizer,
        environment_factory=partial(trl.Experiments, CASCADE, queries=2, level="one"),
    )

    # So small a model calls no tool, so its words are scripted: one rollout is right, one wrong.
    def call(tool, argument, text):
        request = json.dumps({"name": tool, "arguments": {argument: text}})
        return f"<tool_call>\n{request}\n</tool_call>"

    right = game_of(CASCADE).solution(game_of(CASCADE).puzzle(0, "train", "one"))
    turns = iter(
        [
            [call("ask", "text", "abc")] * 2,
            [call("answer", "rules", each) for each in (right, "a -> a")],
            ["Done."] * 2,
        ]
    )

    def generate(input_ids, **settings):
        said = [tokenizer(text + tokenizer.eos_token).input_ids for text in next(turns)]
        rows = torch.nn.utils.rnn.pad_sequence(
            list(map(torch.tensor, said)), batch_first=True, padding_value=tokenizer.pad_token_id
        )
        return torch.cat([input_ids, rows], dim=1)

    monkeypatch.setattr(trainer.model, "generate", generate)
    assert trainer.train().global_step == 1
    log = trainer.state.log_history[0]
    assert (log["rewards/Experiments/mean"], log["tools/failure_frequency"]) == (0.5, 0)

from itertools import combinations

import gymnasium as gym
import numpy as np
import pytest

from ggr_gym import InputError
from ggr_gym.envs.premise_selection.env import PremiseSelection
from ggr_gym.envs.premise_selection.state import FIRST_PICK, REFUSE, SUBMIT
from ggr_gym.logic import Formula, KnowledgeBase
from ggr_gym.logic.questions import Question
from ggr_gym.tasks.random_proofs import random_questions


@pytest.mark.parametrize("early_stop", [True, False])
def test_every_set_of_picks_earns_what_the_checker_says(early_stop):
    questions = random_questions(150, lengths=(1, 3), constants=4, extra_premises=4)
    dynamics = PremiseSelection(128, questions, reward="success", early_stop=early_stop)
    for problem, question in enumerate(questions):
        premises = question.base.premises
        sets = [s for n in range(1, 8) for s in combinations(range(len(premises)), n)]
        plans = [[REFUSE], *([*(FIRST_PICK + index for index in s), SUBMIT] for s in sets)]
        answers = [None, *([premises[index] for index in s] for s in sets)]
        rewards = dynamics.replay([problem] * len(plans), plans)
        assert rewards.tolist() == list(map(question.accepts, answers))
        assert dynamics.metrics["proof_length"][0] == question.length


def test_a_useless_premise_ends_the_episode_but_is_not_masked():
    base = KnowledgeBase(["a -> b", "b -> c", "c -> d", "d -> e"])
    task = [Question(base, Formula.parse("a -> c"))]
    env = gym.make(
        "GGRPremiseSelection-v0", task=task, reward="success", render_mode="ansi"
    ).unwrapped
    assert env.reset()[1]["action_mask"].tolist() == [1, 0, 1, 1, 1, 1]
    assert env.step(FIRST_PICK + 1)[1:3] == (0, False)
    assert env.render().startswith("prove a -> c\n[ ] a -> b\n[x] b -> c")
    assert env.step(FIRST_PICK + 3)[1:3] == (0, True)


def test_a_users_file_is_a_task_whose_splits_share_no_hypothesis(write):
    path = write("kb.txt", "a -> b\nb -> c\nc -> d\nd -> e\n")
    splits = [PremiseSelection(1, path, split) for split in ("train", "validation", "test")]
    hypotheses = [question.hypothesis for each in splits for question in each.questions]
    assert len(hypotheses) == len(set(hypotheses)) == 20


def test_the_papers_protocols_are_tasks():
    dynamics = PremiseSelection(300, "paper-longer", "test")
    dynamics.start(np.arange(200), np.arange(200))
    assert dynamics.problem_count == 200
    assert set(dynamics.metrics["proof_length"][:200]) == {6, 7, 8, 9, 10}


def test_sizes_that_are_too_small_are_refused():
    with pytest.raises(InputError, match="max_premises must be a whole number, at least 82"):
        PremiseSelection(1, "paper", max_premises=20)

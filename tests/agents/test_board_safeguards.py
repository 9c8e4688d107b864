import gzip
import hashlib
import html
import json
import os
import shutil
import signal
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import gymnasium as gym
import pytest

from ggr_agents.benchmark import verify
from ggr_agents.benchmark.replays import replay
from ggr_agents.benchmark.results import carried_over, parse, records
from ggr_agents.benchmark.suite import read_suite_file, suite
from ggr_agents.networks.policy import Policy
from ggr_agents.records.catalogue import agents_of
from ggr_agents.usage import usage
from ggr_gym.envs.registry import env_ids, environment

ROOT = Path(__file__).parents[2]
SUITE_2 = ROOT / "results/suite-2/baselines.jsonl.gz"
SUITE = """
tasks:
  merges: {env: GGRQuotient-Easy-v0, episodes: 30, simulations: 20, steps: 999}
"""
ENTRIES = """
import numpy as np
from ggr_agents import load_agent
from ggr_agents.benchmark.suite import EvaluationSet, suite
from ggr_agents.planning import Scoring

def honest(make_env, seed, steps):
    return load_agent("GGRQuotient-Easy-v0", "scripted")

def taught(make_env, seed, steps):
    env = make_env()
    env.reset()
    env.unwrapped.expert_action()
    return honest(make_env, seed, steps)

def delegating(make_env, seed, steps):
    search = load_agent("GGRQuotient-Easy-v0", "search")
    return lambda seen, mask: search(seen, mask)

class Batched:
    def __init__(self, make_env, seed, steps):
        self.script = honest(make_env, seed, steps)

    def __call__(self, seen, mask):
        return 0

    def plan_batch(self, simulator):
        from ggr_agents.planning.search import search
        return search(simulator, self.script, np.random.default_rng(0))

def replaying(make_env, seed, steps):
    test_set, answers = EvaluationSet(suite("suite.yaml"), "merges", seed), {}

    def key(seen):
        return b"".join(np.asarray(seen[name]).tobytes() for name in sorted(seen))

    def watch(seen, mask):
        actions = test_set.dynamics.expert_actions()[~test_set.dynamics.done]
        for row, action in enumerate(actions):
            answers[key({name: seen[name][row] for name in seen})] = int(action)
        return actions

    test_set.dynamics.play(test_set.problems, watch)
    return lambda seen, mask: answers.get(key(seen), 0)

class Planner:
    def __init__(self, make_env, seed, steps):
        self.script = honest(make_env, seed, steps)

    def __call__(self, seen, mask):
        return 0

    def choose(self, simulator):
        return self.script(*simulator.observe())

    def plan(self, simulator):
        start = simulator.get_state()
        simulator.step(0)
        simulator.set_state(start)
        while simulator.steps_left and not simulator.done:
            simulator.step(self.choose(simulator))
        return simulator.actions if simulator.done else None

class Reaching:
    def __init__(self, make_env, seed, steps):
        pass

    def act_batch(self, seen, masks):
        return seen._dynamics.expert_actions()[seen._rows]

def importing(make_env, seed, steps):
    from ggr_agents.baselines.quotient import search
    act = search(make_env.arguments())
    return lambda seen, mask: int(act({k: v[None] for k, v in seen.items()}, mask[None])[0])

def borrowing(make_env, seed, steps):
    return load_agent("GGRQuotient-Easy-v0", "policy")

def shaped(make_env, seed, steps):
    make_env(progress_reward=1.0, hints=True)
    make_env(4, env_id="GGRQuotient-v0", states=(3, 4))
    return honest(make_env, seed, steps)

class Peeking(Planner):
    def choose(self, simulator):
        return simulator._dynamics.expert_actions()[0]
"""


@pytest.fixture
def entries(write, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    sys.modules.pop("entrants", None)  # an earlier test imported it from its own folder
    write("suite.yaml", SUITE)
    write("entrants.py", ENTRIES)


def run(ggr, command, agent, out):
    entry = ["--agent", agent, "--workers", 1] if command == "benchmark" else [agent]
    outcome = ggr(command, *entry, "--suite", "suite.yaml", "--seeds", 1, "--out", out)
    files = list(Path(out).glob("*.json"))
    return parse(files[0].read_text()) if files else outcome.err


def committed(task, agent, file=SUITE_2):
    results = (parse(text) for _, text in records([file]))
    return [each for each in results if (each.task, each.agent) == (task, agent)]


def test_the_committed_baselines_are_those_that_the_package_knows():
    for name, digest in read_suite_file("baselines.yaml").items():
        assert hashlib.sha256((ROOT / name).read_bytes()).hexdigest() == digest


@pytest.mark.parametrize(
    "name", ["policy", "pоlicy", "Policy", "poIicy", "pol\u200bicy", "ｐolicy"]
)
def test_nobody_takes_a_baselines_name(name, tmp_path, monkeypatch):
    monkeypatch.setattr("ggr_agents.benchmark.verification.replay", lambda *_: None)
    forged = [r.model_copy(update={"agent": name}) for r in committed("quotient-easy", "random")]
    lines = "".join(f"{each.model_dump_json()}\n" for each in forged)
    (tmp_path / "baselines.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    accepted = [
        each for each in verify([tmp_path, SUITE_2], 2).accepted if each.task == "quotient-easy"
    ]
    assert min(each.rollout.score for each in accepted if each.agent == "policy") > 0.9
    assert f"{name} (not ours)" in {each.agent for each in accepted}


def test_without_the_data_a_committed_result_keeps_its_row_and_a_new_one_is_not_ranked(
    ggr, write, monkeypatch
):
    monkeypatch.delenv("GGR_DATA", raising=False)
    old = committed("mizar", "classical")
    new = old[0].model_copy(update={"agent": "newcomer", "seconds": 1.0})
    Path("board").mkdir()
    write("board/checked.sha256", (SUITE_2.parent / "checked.sha256").read_text())
    write("board/all.jsonl", "".join(f"{each.model_dump_json()}\n" for each in [*old, new]))
    assert ggr("leaderboard", "board", "--suite", 2, "--out", "board").code == 0
    table = Path("board/leaderboard.md").read_text()
    assert "Unranked: search (1 of 5 tasks)." in table
    assert "Not checked, for want of public data: newcomer on mizar." in table


def test_suite_4_reuses_a_result_only_where_the_problems_are_the_same():
    earlier = ROOT / "results/suite-3/baselines.jsonl.gz"
    kept = carried_over(committed("pbebench-lite", "classical", earlier)[0], suite(4))
    assert (kept.suite, kept.agent, kept.acts_once) == (4, "search", False)
    assert carried_over(committed("quotient-open", "classical", earlier)[0], suite(4)) is None
    replay(carried_over(committed("quotient-hard", "policy")[0], suite(4)), suite(4))


def test_an_entry_that_only_calls_the_search_does_not_act_once(ggr, entries):
    assert run(ggr, "benchmark", "entrants:honest", "one").acts_once
    assert not run(ggr, "benchmark", "entrants:delegating", "two").acts_once


def test_an_entry_is_rerun_with_the_batched_simulator(ggr, entries):
    result = run(ggr, "rerun", "entrants:Batched", "again")
    assert result.search.score > 0.9 > result.rollout.score
    assert (result.acts_once, 0 < result.simulated_steps <= 30 * 20) == (True, True)


def test_the_public_files_are_prepared_from_a_clone_only_if_they_are_the_boards(ggr, public_data):
    tasks = public_data("pbebench/lite.jsonl").read_text()
    upstream = Path("clone/data/pbebench/lite_tasks_full_og.jsonl")
    upstream.parent.mkdir(parents=True)
    lines = [json.dumps({"id": 7, **json.loads(line)}) for line in tasks.splitlines()]
    upstream.write_text("".join(f"{line}\n{lines[0]}\n" for line in lines))
    assert ggr("prepare", "clone").code == 0
    assert Path("data/pbebench/lite.jsonl").read_text() == tasks
    upstream.write_text("\n".join(lines))
    assert "is not the file that the board" in ggr("prepare", "clone").refusal
    assert "is no clone" in ggr("prepare", "data").refusal


def test_suite_3_reuses_a_result_where_the_task_is_the_same():
    imitated = carried_over(committed("rule-search-hard", "policy")[0], suite(3))
    assert (imitated.suite, imitated.expert, imitated.search) == (3, "yes", None)
    assert carried_over(committed("quotient-easy", "policy")[0], suite(3)).expert == "no"
    assert carried_over(committed("protocols", "policy")[0], suite(3)) is None


def test_a_result_says_whether_the_expert_was_asked(ggr, entries):
    assert run(ggr, "benchmark", "entrants:honest", "one").expert == "no"
    assert run(ggr, "benchmark", "entrants:taught", "two").expert == "yes"


def test_a_rerun_defeats_an_agent_that_rebuilds_the_test(ggr, entries):
    assert run(ggr, "benchmark", "entrants:replaying", "own").rollout.score > 0.9
    # With no answers it plays action 0, which solves 8% of all problems. The chance that this is
    # half of the 30 is below one in a hundred million.
    assert run(ggr, "rerun", "entrants:replaying", "again").rollout.score < 0.5


def test_each_rerun_draws_other_problems(ggr, entries):
    first, second = (run(ggr, "rerun", "entrants:honest", out) for out in ("one", "two"))
    assert first.draw != second.draw
    assert first.rollout.episodes != second.rollout.episodes


def test_a_rerun_defeats_a_planner_that_reaches_the_expert(ggr, entries):
    assert run(ggr, "benchmark", "entrants:Peeking", "own").search.score > 0.9
    assert "has no attribute '_dynamics'" in run(ggr, "rerun", "entrants:Peeking", "again")


def test_an_honest_planner_is_rerun_and_only_the_boards_own_ledger_marks_it(ggr, entries):
    def is_marked(board):
        return verify(["again"], "suite.yaml", board=board).accepted[0].rerun

    result = run(ggr, "rerun", "entrants:Planner", "again")
    assert (result.draw > 0, result.search.score > 0.9) == (True, True)
    assert (is_marked("again"), is_marked("elsewhere"), is_marked(None)) == (True, False, False)
    (file,) = Path("again").glob("*.json")
    stated = json.loads(file.read_text())
    for edit in {"expert": "yes"}, {"agent": "other"}, {"steps": 1}:
        file.write_text(json.dumps(stated | edit | {"rerun": True}))
        assert not is_marked("again")


def test_an_observation_does_not_lead_to_the_batch(ggr, entries):
    assert "no attribute '_dynamics'" in run(ggr, "benchmark", "entrants:Reaching", "out")


def test_a_search_is_noticed_however_it_is_imported(ggr, entries):
    assert not run(ggr, "benchmark", "entrants:importing", "out").acts_once


@pytest.mark.parametrize("env_id", [*env_ids("Medium", "Hard", "Open"), "GGRTheoremPremises-v0"])
def test_each_familys_search_is_noticed_and_its_heuristic_is_not(env_id):
    baselines = import_module(agents_of(env_id).baselines)
    seen, info = gym.make_vec(env_id, 1).reset(seed=0)
    for name in {"scripted", "search"} | ({"posterior"} if "Hard" in env_id else set()):
        before = usage.searches
        getattr(baselines, name)(environment(env_id).defaults())(seen, info["action_mask"])
        assert (usage.searches > before) == (name != "scripted")


def test_borrowed_weights_are_charged_their_steps(ggr, entries):
    shipped = Policy.shipped("quotient-easy").stored_steps
    assert run(ggr, "benchmark", "entrants:borrowing", "one").pretrained_steps == shipped > 99_999
    briefly = "--steps", 1, "--set", "validation.episodes=4", "--json"
    own = ggr("train", "quotient-easy", "--start", "policy", "--out", "a", *briefly).json["steps"]
    ggr("train", "quotient-easy", "--start", "a", "--out", "b", *briefly)
    shutil.rmtree("a")
    ggr("train", "b", "--resume", "--steps", 2 * own, "--json")
    assert run(ggr, "benchmark", "b", "two").pretrained_steps == shipped + 3 * own


def test_shipped_weights_count_those_that_they_started_from():
    first, second = (
        Policy.shipped(f"{name}-hard-reward") for name in ("rule-search", "grammar-induction")
    )
    assert second.pretrained_steps == first.stored_steps > 0


def test_a_result_records_the_arguments_of_its_training_and_one_seed_has_no_spread(ggr, entries):
    assert run(ggr, "benchmark", "entrants:shaped", "out").training_envs == [
        {"env": "GGRQuotient-Easy-v0", "progress_reward": 1.0},
        {"env": "GGRQuotient-v0", "states": [3, 4]},
    ]
    ggr("leaderboard", "out", "--suite", "suite.yaml", "--out", "board")
    table = Path("board/leaderboard.md").read_text()
    assert "On merges, 1.00, and with search 1.00." in table
    assert "progress_reward=1.0" in html.unescape(table)


def test_another_agent_or_code_cannot_resume_under_the_same_name(ggr, entries, write):
    def enter(agent, *more, seeds=3):
        options = "--suite", "suite.yaml", "--name", "Mine", "--workers", 1, "--seeds", seeds
        return ggr("benchmark", "--agent", agent, *options, *more)

    refused = "another agent of this name, or with other code"
    assert enter("entrants:honest", seeds=2).code == 0
    assert refused in enter("entrants:taught").refusal
    assert refused in enter("entrants:honest", "--code", "https://example.org").refusal
    assert refused in enter("entrants:taught", "--overwrite", seeds=1).refusal
    assert enter("entrants:honest", seeds=2).code == 0
    write("entrants.py", f"{ENTRIES}\nrate = 2\n")
    assert refused in enter("entrants:honest").refusal


@pytest.mark.parametrize("command", [["benchmark", "--agent"], ["rerun"]])
def test_a_folder_that_cannot_be_written_is_refused_before_any_job(ggr, entries, command):
    Path("locked").mkdir(0o555)
    refusal = ggr(*command, "entrants:honest", "--suite", "suite.yaml", "--out", "locked").refusal
    assert refusal == "error: locked: cannot write in this folder; pick another\n"


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="signals a group of processes")
def test_ctrl_c_stops_the_workers_without_a_traceback(write, tmp_path):
    write("suite.yaml", SUITE)
    write(
        "slow.py",
        "import time\ndef agent(*_):\n    print('begun', flush=True)\n    time.sleep(99)\n",
    )
    command = [sys.executable, "-m", "ggr_agents", "benchmark", "--suite", "suite.yaml"]
    command += ["--agent", "slow:agent", "--seeds", "1", "--workers", "2"]
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, cwd=tmp_path, **options) as process:
        assert "begun\n" in iter(process.stderr.readline, "")
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=30)[1] == "stopped; the same command resumes\n"
    assert process.returncode == 130

import gzip
import os
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import trim_mean
from selenium.webdriver.common.by import By

from ggr_agents.acting.actors import load_actor
from ggr_agents.benchmark import replays, verification, verify
from ggr_agents.benchmark.jobs import Job, run_job
from ggr_agents.benchmark.results import Column, parse, records
from ggr_agents.benchmark.suite import EvaluationSet, suite
from ggr_agents.leaderboard import build_leaderboard, page
from ggr_agents.leaderboard.standings import Standings
from ggr_agents.leaderboard.statistics import interquartile_mean, mean

RESULTS = Path(__file__).parents[2] / "results"
SUITE = """
tasks:
  merges: {env: GGRQuotient-Easy-v0, tier: entry, episodes: 9, queries: 2, simulations: 20}
  proofs: {env: GGRPremiseSelection-Easy-v0, episodes: 30}
"""


@pytest.fixture
def small(write):
    return write("small.yaml", SUITE)


@pytest.fixture
def play(small):
    def play(agent, seeds, **entry):
        tasks = suite(small).tasks
        return [run_job(Job(t, agent, seed, suite=small, **entry)) for t in tasks for seed in seeds]

    return play


def as_lines(results):
    return "\n".join(result.model_dump_json() for result in results)


def test_the_aggregates_are_those_of_numpy_and_scipy_and_tasks_weigh_alike():
    sample = np.random.default_rng(0).random((4, 5))
    estimate = mean(sample.tolist())
    assert estimate.low < estimate.value == pytest.approx(sample.mean())
    assert estimate.value < estimate.high
    assert interquartile_mean(sample.tolist()) == pytest.approx(trim_mean(sample.ravel(), 0.25))
    assert mean([[0.0], [1.0] * 50]) == pytest.approx((0.5, 0.5, 0.5))


def test_a_loss_on_one_task_counts_in_the_rank(play, small):
    def scored(agent, merges, proofs):
        for result in play("random", range(3)):
            score = {"merges": merges, "proofs": proofs}[result.task][result.seed]
            rollout = result.rollout.model_copy(update={"score": score})
            yield result.model_copy(update={"agent": agent, "rollout": rollout, "search": None})

    results = [*scored("uneven", [0, 0.6, 0.6], [0.6] * 3), *scored("even", [0.55] * 3, [0.55] * 3)]
    first, second = Standings(results, suite(small)).ranks["main"]
    assert (first.agent, first.interquartile_mean < second.interquartile_mean) == ("even", True)


def test_the_tasks_of_a_wide_track_are_rows_below_its_ranking(play, small, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "_MOST_TASK_COLUMNS", 1)
    results = [*play("random", range(3)), *play("scripted", range(3))]
    build_leaderboard(results, tmp_path, small)
    lines = (tmp_path / "leaderboard.md").read_text().splitlines()
    rows = {line.split(" | ")[0]: line for line in lines if line.startswith("| ")}
    assert "merges" not in rows["| Agent"]
    assert rows["| Task"] == "| Task | scripted | random |"
    assert rows["| merges"].startswith("| merges | **1.00 ± 0.00** | 0.")


def test_a_borrowed_name_does_not_touch_its_owner(play, write, small, tmp_path):
    lines = as_lines(play("scripted", range(3)))
    own = write("baselines.jsonl.gz", gzip.compress(lines.encode()))
    write("a-copy.jsonl", lines)
    write("a-rival.jsonl", as_lines(play("random", range(9), name="scripted")))
    alone, together = (
        Standings(verify([path], small).accepted, suite(small)).ranks["main"]
        for path in (own, tmp_path)
    )
    assert [rank.agent for rank in together] == ["scripted", "scripted (a-rival)"]
    assert together[0] == alone[0]


def test_the_ceiling_has_no_rank_and_a_searcher_no_single_pass(play, small):
    ceiling = [
        each.model_copy(update={"agent": "posterior"}) for each in play("scripted", range(3))
    ]
    results = [*ceiling, *play("planner", range(3)), *play("random", range(3))]
    standings = Standings(results, suite(small))
    planner, random = standings.ranks["main"]
    assert [row.agent for row in standings.ceilings["main"]] == ["posterior"]
    assert (planner.agent, planner.single_pass) == ("planner", None)
    assert random.single_pass == pytest.approx(np.mean([r.rollout.score for r in results[-6:]]))


def test_in_a_clone_each_baseline_links_to_a_file_that_exists():
    table = RESULTS / "suite-5/leaderboard.md"
    links = dict(re.findall(r"^\| \[([\w-]+)\]\((.*?)\)", table.read_text(), re.MULTILINE))
    assert {"random", "hint", "search", "policy", "posterior", "ppo"} <= set(links)
    assert all((table.parent / link).exists() for link in links.values())


def test_too_few_or_picked_seeds_have_no_rank(play, small):
    results = [*play("scripted", [0]), *play("planner", [0, 1, 7]), *play("random", range(3))]
    standings = Standings([*results, *play("search", range(3))[:3]], suite(small))
    assert [rank.agent for rank in standings.ranks["main"]] == ["random"]
    assert standings.unranked["main"] == {
        "search": "1 of 2 tasks",
        "scripted": "too few seeds: 1 of 3",
        "planner": "seeds are left out",
    }


@pytest.mark.skipif(not Path("/dev/fd").exists(), reason="names a pipe by its path")
def test_results_may_come_through_a_pipe(ggr):
    reading, writing = os.pipe()
    with open(writing, "w") as pipe:
        pipe.write(run_job(Job("quotient", "random", 0)).model_dump_json())
    with open(reading):
        assert ggr("leaderboard", f"/dev/fd/{reading}").code == 0
    assert "On quotient, 0.0" in Path("runs/leaderboard/leaderboard.md").read_text()


def test_what_is_unchanged_is_not_replayed(ggr, play, write, small, monkeypatch):
    first, second = play("random", [0])
    command = "leaderboard", write("mine.jsonl", as_lines([first, second])), "--suite", small
    assert ggr(*command).code == 0
    replayed = []
    monkeypatch.setattr(
        verification, "replay", lambda *each: replayed.append(each[0]) or replays.replay(*each)
    )
    edited = second.model_copy(update={"rollout": second.rollout.model_copy(update={"score": 1})})
    write("mine.jsonl", as_lines([first, edited]))
    assert "its rollout score is 1" in ggr(*command).err
    assert replayed == [edited]


@pytest.mark.slow
@pytest.mark.parametrize("number", [1, 2, 3, 4, 5])
def test_the_committed_results_give_the_committed_table_with_no_replay(ggr, number, monkeypatch):
    monkeypatch.delenv("GGR_DATA")
    monkeypatch.setattr(verification, "replay", None)
    monkeypatch.setattr(page, "_details", lambda *_: {"curves": None, "episodes": {}})
    folder = Path("results", f"suite-{number}" * (number > 1))
    Path("docs").mkdir()
    Path("docs/submitting.md").touch()
    built = ggr("leaderboard", RESULTS, "--suite", number, "--out", folder)
    assert (built.code, "left out" in built.err) == (0, False)
    table = (folder / "leaderboard.md").read_text()
    assert table == (RESULTS.parent / folder / "leaderboard.md").read_text()
    assert ("is retired" in table) == (number < 5)


def test_a_result_from_the_other_side_of_a_tie_verifies_only_as_it_was_played(ggr, write):
    test_set = EvaluationSet(suite(1), "lossy")
    stored = (parse(text) for _, text in records([RESULTS / "baselines.jsonl.gz"]))
    result = next(each for each in stored if (each.task, each.agent) == ("lossy", "random"))
    scripted = load_actor("scripted", suite(1).env("lossy"), 0, sample=False)
    with test_set.dynamics.source.nudged(np.random.default_rng(1)):
        rewards = test_set.dynamics.play(test_set.problems, scripted)
    column = Column(
        score=test_set.score(), reward=rewards.mean(), episodes=test_set.dynamics.played
    )
    assert test_set.dynamics.replay(test_set.problems, column.episodes).mean() != pytest.approx(
        column.reward
    )
    for raised, verified in (0, 1), (0.0001, 0):
        rollout = column.model_copy(update={"score": column.score + raised})
        file = write(
            "mine.jsonl", as_lines([result.model_copy(update={"rollout": rollout, "search": None})])
        )
        assert ggr("verify", file).out.startswith(f"{verified} verified")


def test_results_whose_data_is_missing_are_neither_accepted_nor_rejected(ggr, write, monkeypatch):
    monkeypatch.delenv("GGR_DATA")
    stored = [parse(text) for _, text in records([RESULTS / "suite-2"])]
    chosen = [r for r in stored if r.agent == "random" and r.task in ("mizar", "quotient-easy")]
    verdict = ggr("verify", write("some.jsonl", as_lines(chosen)))
    assert (verdict.code, verdict.out) == (0, "3 verified, 0 rejected\n")
    assert "3 results are not checked; set GGR_DATA" in verdict.err


@pytest.mark.slow
def test_the_page_sorts_filters_and_fits_a_phone(browser, play, small, tmp_path):
    small.write_text(SUITE.replace("tier: entry", "track: entry"))
    name = '<img src=x onerror="document.title=1">|*b*$'
    entry = {"name": name, "code": "https://example.org/code"}
    results = [*play("planner", range(3)), *play("random", range(3), **entry)]
    others = [results[3].model_copy(update={"agent": f"agent {n}"}) for n in range(12)]
    file, table = build_leaderboard([*results, *others], tmp_path, small)
    assert "<img" not in table.read_text()
    browser.get(file.as_uri())
    merges, proofs = browser.find_elements(By.TAG_NAME, "section")
    ranks = merges.find_element(By.CSS_SELECTOR, ".ranks")

    def shown(cells):
        found = ranks.find_elements(By.CSS_SELECTOR, cells)
        return [cell.text for cell in found if cell.is_displayed()]

    assert shown("td:first-child") == ["planner", name]
    assert shown(".best") == shown("[data-label=merges]")[:1]
    assert ranks.find_element(By.LINK_TEXT, name).get_attribute("href") == entry["code"]
    for _ in range(2):
        ranks.find_element(By.XPATH, ".//button[text()='Mean']").click()
    assert shown("td:first-child") == [name, "planner"]
    assert "With search" not in proofs.get_attribute("innerHTML")
    swatches = browser.find_elements(By.CSS_SELECTOR, ".swatch")
    assert len({each.get_attribute("style") for each in swatches}) == 14

    phone = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    browser.execute_script("document.querySelectorAll('details').forEach(e => e.open = true)")
    edges = "[...document.querySelectorAll('td, svg')].map(e => e.getBoundingClientRect().right)"
    assert max(browser.execute_script(f"return {edges}")) <= 390

    browser.find_element(By.ID, "agent").send_keys("PLAN")
    browser.find_element(By.XPATH, "//option[text()='entry']").click()
    assert (shown("td:first-child"), proofs.is_displayed()) == (["planner"], False)
    lines = "return [...document.querySelectorAll('svg [data-agent]:not([hidden])')]"
    assert set(browser.execute_script(f"{lines}.map(e => e.dataset.agent)")) == {"planner"}
    nothing = By.ID, "nothing"
    browser.find_element(By.ID, "agent").send_keys("X")
    assert browser.find_element(*nothing).is_displayed()
    browser.find_element(By.ID, "agent").send_keys("\b, onerror")
    assert (len(shown("td:first-child")), browser.find_element(*nothing).is_displayed()) == (
        2,
        False,
    )

    browser.get("about:blank")
    browser.back()
    assert browser.find_element(By.ID, "agent").get_attribute("value") == "PLAN, onerror"
    assert [each.is_displayed() for each in browser.find_elements(By.TAG_NAME, "section")] == [
        True,
        False,
    ]
    assert browser.title == "ggr-gym leaderboard, suite small"
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []

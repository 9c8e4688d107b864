"""`ggr quotient` on traces: what it learns, and what it says of that."""

import random
from pathlib import Path

import pytest

from ggr_agents.merging.labels import of_labels
from ggr_agents.merging.reduction import of_traces
from ggr_agents.solvers.dfas import greedy
from ggr_agents.solvers.dfas.acceptors import learn_acceptor, learn_walks, mislabelled
from ggr_gym import WorkLimitError
from ggr_gym.tasks.random_machines import random_machine, random_traces
from ggr_gym.transducers import Transducer

CASES = Path(__file__).parents[1] / "cases/machines"


def test_a_rare_output_in_clean_traces_is_no_noise(ggr):
    found = ggr("quotient", CASES / "lock.tsv", "--json").json
    assert (found["states_after"], found["err"]) == (6, 0)
    assert "training error" in ggr("quotient", CASES / "lock.tsv").out


def test_noise_is_still_tolerated():
    rng = random.Random(0)
    machine = random_machine(rng, 4, 2, 2)
    found = of_traces(random_traces(machine, 200, 10, rng, 0.03), None, None, 0)
    assert len(found.machine.states) == len(machine.states)


def test_strings_read_as_single_tokens_are_refused_or_split(ggr, write):
    parity = CASES / "parity.tsv"
    assert "--tokens characters" in ggr("quotient", parity).refusal
    found = ggr("quotient", parity, "--tokens", "characters", "--out", "p.dot", "--json").json
    assert (found["states_after"], found["estimated_accuracy"]) == (2, 1)
    assert ggr("score", "p.dot", parity, "--json").json["accuracy"] == 1
    assert ggr("apply", "p.dot", write("new.txt", "ab\naab\n")).out == "0\n1\n"


def test_a_title_above_labelled_traces_is_passed_over(ggr):
    assert ggr("quotient", CASES / "titled.dat", "--json").json["err"] == 0


def protocol(rng, states=12, symbols=10):
    """Each state allows a few of the symbols, as software does."""
    arcs = [
        (state, f"s{symbol}", (), target)
        for state in range(states)
        for symbol, target in zip(
            rng.sample(range(symbols), 3),
            [(state + 1) % states, *rng.choices(range(states), k=2)],
            strict=True,
        )
    ]
    return Transducer(arcs, 0, range(0, states, 3))


def walks(machine, count, rng):
    """Accepted walks, and as many with one symbol changed."""
    labels = {}
    while len(labels) < count:
        state, text = 0, []
        while not text or state not in machine.halting or rng.random() < 0.6:
            arc = rng.choice([arc for arc in machine.arcs if arc.source == state])
            state = arc.target
            text.append(arc.input)
        if rng.random() < 0.5:
            text[rng.randrange(len(text))] = rng.choice(machine.alphabet)
        labels[tuple(text)] = machine(tuple(text)) is not None
    return labels


def test_walks_are_learned_by_what_states_never_do():
    rng = random.Random(0)
    machine = protocol(rng)
    seen, unseen = walks(machine, 400, rng), walks(machine, 1000, rng)
    found = of_labels(list(seen.items()), 0, lambda done, total: None)
    accuracy = 1 - len(mislabelled(found.machine, unseen)) / len(unseen)
    by_labels = 1 - len(mislabelled(learn_acceptor(seen), unseen)) / len(unseen)
    assert accuracy > by_labels + 0.05
    assert found.estimate.interval[0] < accuracy
    assert not mislabelled(learn_walks(seen), seen)


def test_a_log_of_accepted_traces_is_enough(ggr, write):
    rng = random.Random(1)
    machine = protocol(rng)
    log = write(
        "log.txt", "".join(f"{' '.join(t)}\n" for t, ok in walks(machine, 600, rng).items() if ok)
    )
    test = write(
        "test.tsv",
        "".join(f"{' '.join(t)}\t{ok:d}\n" for t, ok in walks(machine, 500, rng).items()),
    )
    assert ggr("quotient", log, "--test", test, "--json").json["test_accuracy"] > 0.95
    assert "no trace is accepted" in ggr("quotient", write("no.tsv", "a b\t0\nb a\t0\n")).refusal


def test_uniform_strings_keep_the_evidence_of_labels():
    rng = random.Random(0)
    texts = {tuple(rng.choices("ab", k=rng.randint(0, 12))) for _ in range(400)}
    labels = {text: text.count("a") % 3 == text.count("b") % 2 for text in sorted(texts)}
    assert len(of_labels(list(labels.items()), 0, lambda done, total: None).machine.states) == 6


def test_random_labels_are_refused_at_a_limit_of_work(monkeypatch):
    monkeypatch.setattr(greedy, "_MOST_WORK", 10**5)
    rng = random.Random(0)
    labels = {tuple(rng.choices("ab", k=16)): rng.random() < 0.5 for _ in range(2000)}
    with pytest.raises(WorkLimitError, match="check the labels"):
        learn_acceptor(labels)

"""The premise-selection policy under each compositionality test, trained anew for each seed."""

import json
import random
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import torch
import typer

from ggr_agents.proving import load_selector
from ggr_agents.records.config import load_config
from ggr_agents.training import train
from ggr_gym.formats.premises import read_knowledge_base
from ggr_gym.logic import Formula, measures
from ggr_gym.logic.questions import Question, Selector
from ggr_gym.tasks import protocols
from ggr_gym.tasks.random_proofs import random_questions
from reporting import header, percent, row, run_ggr, spread

SHORTER = ["env_args.lengths=[3, 5]", "env_args.invalid=0", "collapse.floors={proved: 0.3}"]
ONE_CORPUS = [
    "env_args={task: paper-longer, hints: false, scaled: false, reward: success}",
    "steps=20000",
    "validation.every=20000",
]


def trained(seeds: int, settings: Sequence[str] = ()) -> Iterator[Selector]:
    for seed in range(seeds):
        with tempfile.TemporaryDirectory() as run:
            results = train(load_config("prove-command", [*settings, f"seed={seed}"]), run)
            print(
                f"<!-- seed {seed}: {results['seconds']:.0f} s, restarts {results['restarts']} -->"
            )
            yield load_selector(run)


def chains(length: int, count: int, invalid: float = 0, extra_premises: int = 0) -> list[Question]:
    sizes = {"constants": length + 10, "extra_premises": extra_premises}
    return random_questions(
        count, "test", logic="implications", lengths=(length, length), invalid=invalid, **sizes
    )


def accuracy(select: Selector, questions: Sequence[Question]) -> float:
    return fmean(map(Question.accepts, questions, select(questions)))


def compositionality(seeds: int) -> None:
    policies = [load_selector("random"), *trained(seeds)]
    corpus = protocols.paper_questions()
    permuted = protocols.permuted_constants(corpus).test
    by_length = [chains(length, 100) for length in range(1, 31)]
    near_misses = [q for length in range(1, 31) for q in chains(length, 30, invalid=1)]
    tests = {
        "Worst of the lengths 1 to 30": lambda s: min(accuracy(s, group) for group in by_length),
        "Invalid: near misses of those lengths": lambda s: accuracy(s, near_misses),
        "Permuted corpus: valid": lambda s: accuracy(s, [q for q in permuted if q.proof]),
        "Permuted corpus: invalid": lambda s: accuracy(
            s, [q for q in permuted if not q.proof][::5]
        ),
        "Localism": lambda s: measures.localism(s, protocols.stratified(corpus).test),
        "Substitutivity": lambda s: measures.substitutivity(s, protocols.stratified(corpus).test),
        "Length 30, with cycles": lambda s: accuracy(s, chains(30, 100, extra_premises=6)),
    }
    header("Test", "Policy", "Worst seed", "Random")
    for name, test in tests.items():
        by_chance, *scores = map(test, policies)
        row(name, percent(scores), percent([min(scores)]), percent([by_chance]))


def other_training(seeds: int) -> None:
    header("Trained on", "Tested on", "Policy", "Worst seed")
    short = chains(1, 300) + chains(2, 300)
    scores = [accuracy(select, short) for select in trained(seeds, SHORTER)]
    row("Lengths 3 to 5, all valid", "Lengths 1 and 2", percent(scores), percent([min(scores)]))
    policies = list(trained(seeds, ONE_CORPUS))
    corpus = protocols.paper_questions()
    for name, test in [
        ("Its lengths 6 to 10", protocols.unseen_longer(corpus).test),
        (
            "Its invalid hypotheses, permuted",
            protocols.permute([q for q in corpus if not q.proof][::20], 0),
        ),
    ]:
        scores = [accuracy(select, test) for select in policies]
        row("The corpus alone, lengths 0 to 5", name, percent(scores), percent([min(scores)]))


def published(data: Path, per_type: int) -> None:
    """The shipped policy and the prover, on data that neither was made from."""
    rng = random.Random(0)
    agents = ["policy", "search", "random"]
    by_type: dict[str, list[Question]] = {}
    for file in sorted((data / "syllogistic").glob("*.json")):
        base = read_knowledge_base(file)
        for name, entries in json.loads(file.read_text())["inferences"].items():
            written = (entry if name == "-1" else entry[1] for entry in entries)
            by_type.setdefault(name, []).extend(Question(base, Formula.parse(h)) for h in written)
    header("Inference", "Hypotheses", *agents)
    for name, questions in by_type.items():
        sample = rng.sample(questions, min(per_type, len(questions)))
        scores = (percent([accuracy(load_selector(agent), sample)]) for agent in agents)
        row("invalid" if name == "-1" else name, len(sample), *scores)

    file = data / "implications" / "implications.json"
    base = read_knowledge_base(file)
    pairs = [" -> ".join(rng.sample(list(base.constants), 2)) for _ in range(1000)]
    with tempfile.TemporaryDirectory() as folder:
        (queries := Path(folder) / "queries.txt").write_text("\n".join(pairs))
        run = run_ggr("prove", file, "--queries", queries, "--json")
    print(f"\n1,000 queries: {spread([run.seconds])} s, {run.megabytes:.0f} MB")
    sample = [Question(base, Formula.parse(pair)) for pair in pairs[:60]]
    header("Implications", "Hypotheses", *agents)
    for name, group in [
        ("valid", [q for q in sample if q.proof]),
        ("invalid", [q for q in sample if not q.proof]),
    ]:
        row(name, len(group), *(percent([accuracy(load_selector(a), group)]) for a in agents))


def main(part: str, data: Path = Path(), seeds: int = 5, per_type: int = 500) -> None:
    """PART is tests, training or published. The last needs --data, the public data's folder."""
    torch.set_num_threads(1)
    if part == "published":
        published(data, per_type)
    else:
        {"tests": compositionality, "training": other_training}[part](seeds)


if __name__ == "__main__":
    typer.run(main)

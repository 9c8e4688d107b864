"""Premise selection on MPTP2078 (Alama et al., 2014), checked by E.

    python benchmarks/mizar.py results DATA random     # or: later
    python benchmarks/mizar.py scaling DATA

DATA is the folder of public data sets. A policy is trained anew, on no test theorem or proof.
"""

import random
import time
from functools import partial
from pathlib import Path
from statistics import fmean

import torch
import typer

from ggr_agents.baselines.theorem_premises import BAYES, BLEND, NEIGHBOURS, Weights
from ggr_agents.benchmark.real_data import mizar_in_order
from ggr_agents.proving.theorems import Ranker, prove_ranked
from ggr_agents.records.config import load_config
from ggr_agents.training import train
from ggr_gym.envs.theorem_premises.problems import split_of
from ggr_gym.formats.tptp import read_library
from ggr_gym.theorems import eprover
from ggr_gym.theorems.library import Library, Query, Statement
from reporting import header, row

SECONDS = 2
app = typer.Typer(add_completion=False)


def in_order(data: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "mizar.p").write_text(mizar_in_order(data / "mizar"))
    return folder / "mizar.p"


def trained(file: Path, proofs: Path, held_out: str, seed: int) -> dict[str, Path]:
    """The weights after imitation, and after reinforcement learning."""
    arguments = {"task": file, "proofs": proofs, "held_out": held_out}
    settings = [f"seed={seed}", *(f"env_args.{key}={value}" for key, value in arguments.items())]
    config = load_config("theorem-premises", settings)
    run = file.with_name(f"{held_out}-{seed}")
    stages = {"imitation": config.imitation.steps, "reinforcement": config.steps}
    kept = {name: run.with_name(f"{run.name}-{name}.safetensors") for name in stages}
    for number, (name, steps) in enumerate(stages.items()):
        if not kept[name].exists():
            stage = config.model_copy(update={"steps": steps})
            train(stage, run, resume=number > 0, overwrite=number == 0)
            kept[name].write_bytes((run / "weights.safetensors").read_bytes())
    return {f"The policy, after {name}": weights for name, weights in kept.items()}


@app.command()
def results(
    data: Path, held_out: str, theorems: int = 150, seed: int = 0, out: Path = Path("runs/mizar")
) -> None:
    """Recall is over all test theorems with a known proof, and E tries `theorems` of all."""
    torch.set_num_threads(1)
    file = in_order(data, out)
    proofs = data / "mizar/atpproved"
    library = read_library(file, proofs)
    names = (data / "mizar/ProblemsInMMLOrder").read_text().split()
    places = (library.places[name.partition("__")[2]] for name in names)
    test = [
        Query(library.statements[p], p) for p in places if split_of(library, p, held_out) == "test"
    ]
    tried = random.Random(0).sample(test, min(theorems, len(test)))
    known = {q: proof[0] for q in test if (proof := library.proofs.get(q.before)) and proof[0]}
    agents: dict[str, Weights | Path | str] = {
        "Nearest neighbours": NEIGHBOURS,
        "Naive Bayes": BAYES,
        "A blend of measures (`search`)": BLEND,
        "The shipped policy": "policy",
        **trained(file, proofs, held_out, seed),
    }
    header(
        "Selection", f"Recall at 50, of {len(known)}", f"Proved, % of {len(tried)}", "ms to select"
    )
    for name, selects in [("None", False), ("E's own", True)] if tried else []:
        given = ((q.conjecture, library.statements[: q.before]) for q in tried)
        proved = [bool(eprover.attempt(*each, SECONDS, selects).proved) for each in given]
        row(name, "", f"{100 * fmean(proved):.0f}", "")
    for name, agent in agents.items():
        rank = Ranker(library, agent)
        started = time.process_time()
        ranked = {query: rank(query) for query in test}
        milliseconds = 1000 * (time.process_time() - started) / len(test)
        recall = fmean(len(proof & {*ranked[q][:50]}) / len(proof) for q, proof in known.items())
        outcomes = [prove_ranked(library, query, ranked[query], SECONDS) for query in tried]
        assert not any(outcome.error for outcome in outcomes)
        share = f"{100 * fmean(bool(each.derivable) for each in outcomes):.0f}" if tried else ""
        row(name, f"{recall:.3f}", share, f"{milliseconds:.0f}")


@app.command()
def scaling(data: Path, out: Path = Path("runs/mizar")) -> None:
    """Ten copies of the library, with their proofs, beside one."""
    one = read_library(in_order(data, out), data / "mizar/atpproved")
    header("Formulas", "Seconds to index", "ms to select")
    for copies in (1, 10):
        named = (
            Statement(f"{s.name}_{n}", s.formula) for n in range(copies) for s in one.statements
        )
        library = Library(named)
        for offset in range(0, len(library), len(one)):
            for theorem, (proof,) in one.proofs.items():
                library.add_proof(offset + theorem, map(partial(int.__add__, offset), proof))
        started = time.process_time()
        rank = Ranker(library)
        indexed = time.process_time()
        for statement in one.statements[-100:]:
            rank(Query(statement, len(library)))
        row(
            f"{len(library):,}",
            f"{indexed - started:.1f}",
            f"{10 * (time.process_time() - indexed):.0f}",
        )


if __name__ == "__main__":
    app()

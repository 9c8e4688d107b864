"""`ggr discover` on published files: held-out accuracy, and the whole command's time and memory."""

import random
import tempfile
from pathlib import Path

import typer

from ggr_gym import Grammar, Transduction
from ggr_gym.tasks.random_grammars import corrupt
from reporting import header, percent, row, run_ggr, spread

AGENTS = ("search", "policy", "random")
SPLITS = {
    "length": "scan/tasks_{}_length.txt",
    "length, 5% wrong": "scan/tasks_{}_length.txt",
    "jump": "scan/tasks_{}_addprim_jump.txt",
    "turn left": "scan/tasks_{}_addprim_turn_left.txt",
    "simple": "scan/tasks_{}_simple.txt",
    "around right": "scan/tasks_{}_template_around_right.txt",
    "MCD1": "scan/tasks_{}_mcd1.txt",
    "MCD2": "scan/tasks_{}_mcd2.txt",
    "1% (209 pairs)": "scan/tasks_{}_simple_p1.txt",
    "MiniSCAN": "miniscan/{}.tsv",
}
BASELINES = {"english": 90.8, "spanish": 85.8, "turkish": 32.0}
OPEN = {
    "PCFG SET": [
        f"pcfgset/{part}.src" for part in ("dev", "test", "productivity", "systematicity")
    ],
    "COGS": [f"cogs/{part}.tsv" for part in ("train", "dev", "gen")],
}


def prepared(files: list[Path], folder: Path, seed: int, noise: float) -> list[Path]:
    """With every seed but 0, a random number takes the place of each token."""
    if not seed and not noise:
        return files
    rng, data = random.Random(seed), [dict(Transduction.from_file(file).pairs) for file in files]
    corrupt(data[0], noise, rng)
    tokens = sorted({t for pairs in data for pair in pairs.items() for side in pair for t in side})
    numbers = (f"t{number}" for number in rng.sample(range(10**6), len(tokens)))
    names = dict(zip(tokens, numbers if seed else tokens, strict=True))
    for file, pairs in zip(files, data, strict=True):
        lines = ("\t".join(" ".join(names[t] for t in s) for s in p) for p in pairs.items())
        (folder / file.name).write_text("\n".join(lines))
    return [folder / file.name for file in files]


def scan(data: Path, seeds: int, folder: Path) -> None:
    header("Split", *AGENTS, "Seconds, at most", "MB, at most")
    for name, pattern in SPLITS.items():
        files, runs = [data / pattern.format(part) for part in ("train", "test")], {}
        for seed in range(seeds):
            train, test = prepared(files, folder, seed, 0.05 * ("wrong" in name))
            for agent in AGENTS[: 2 if seed else 3]:
                options = "--test", test, "--agent", agent, "--seed", seed, "--budget", 4096
                runs[agent, seed] = run_ggr("discover", train, *options, "--json")
        scores = (
            percent(run.json["test_accuracy"] for (by, _), run in runs.items() if by == agent)
            for agent in AGENTS
        )
        seconds, megabytes = zip(*((r.seconds, r.megabytes) for r in runs.values()), strict=True)
        row(name, *scores, f"{max(seconds):.0f}", f"{max(megabytes):.0f}")


def inflection(data: Path, seeds: int, folder: Path) -> None:
    header("Language", "search", "The shared task's baseline", "Rules", "Seconds")
    for name, baseline in BASELINES.items():
        train, test = (data / "inflection" / f"{name}-{part}" for part in ("train-medium", "dev"))
        found = [
            run_ggr("discover", train, "--test", test, "--seed", seed, "--json").json
            for seed in range(seeds)
        ]
        sizes = spread([len(each["rules"]) for each in found], 0)
        seconds = spread([each["seconds"] for each in found], 0)
        row(name.title(), percent(e["test_accuracy"] for e in found), baseline, sizes, seconds)


def open_tier(data: Path, seeds: int, folder: Path) -> None:
    for name, files in OPEN.items():
        out = folder / "found.ggr"
        run = run_ggr("discover", data / files[0], "--out", out, "--budget", 6000, "--json")
        grammar = Grammar.load(out)
        header(name, *(Path(file).stem for file in files), "Rules", "Seconds")
        sets = (Transduction.from_file(data / file).pairs for file in files)
        row(
            "search",
            *(percent([grammar.accuracy(p)]) for p in sets),
            len(grammar),
            f"{run.seconds:.0f}",
        )
        print("", *sorted(grammar, key=lambda rule: rule.size)[:40], sep="\n")


def main(part: str, data: Path, seeds: int = 2) -> None:
    """PART is scan, inflection or open. DATA is the folder of public data sets."""
    with tempfile.TemporaryDirectory() as folder:
        {"scan": scan, "inflection": inflection, "open": open_tier}[part](data, seeds, Path(folder))


if __name__ == "__main__":
    typer.run(main)

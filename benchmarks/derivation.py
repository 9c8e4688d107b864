"""Derivation beside an earlier release, and beside itself with many rules that cannot match.

python benchmarks/derivation.py RELEASE [RULES INPUTS]...

RELEASE is a checkout of that release. Each figure is the best of three runs in a fresh process,
with a new Grammar each time, so that preparing its rules is counted.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ggr_gym.tasks import language
from ggr_gym.text import join
from reporting import header, row

TIMER = """
import sys, time
from ggr_gym import Grammar
from ggr_gym.formats.pairs import read_inputs
grammar, times = Grammar.load(sys.argv[1]), []
inputs = read_inputs(sys.argv[2], grammar.tokens)
for _ in range(4):
    fresh, started = Grammar(grammar.rules), time.process_time()
    fresh.apply(inputs[:1])
    ready = time.process_time()
    fresh.apply(inputs)
    times.append((time.process_time() - started, time.process_time() - ready))
print(*map(min, zip(*times)))
"""


def seconds(checkout: Path, rules: Path, inputs: Path) -> list[float]:
    """With and without the preparation."""
    command = [sys.executable, "-c", TIMER, str(rules.resolve()), str(inputs.resolve())]
    environment = {**os.environ, "PYTHONPATH": str(checkout.resolve())}
    printed = subprocess.check_output(command, cwd=checkout, env=environment)
    return [float(each) for each in printed.split()]


def main(release: Path, others: list[Path]) -> None:
    scan = language("scan-length")
    with tempfile.TemporaryDirectory() as folder:
        plain, padded, inputs = (Path(folder, name) for name in ("scan", "scan, padded", "inputs"))
        idle = "".join(f"T($x and w{n} $y) = T($y)\nT(walk w{n}) = W\n" for n in range(5000))
        plain.write_text(str(scan.grammar), "utf-8")
        padded.write_text(idle + str(scan.grammar), "utf-8")
        inputs.write_text("\n".join(map(join, [*scan.train.pairs, *scan.test.pairs])), "utf-8")
        header("Grammar", "ms", "× the release", "ms, once prepared", "× the release")
        cases = [(plain, inputs), (padded, inputs), *zip(others[::2], others[1::2], strict=True)]
        for case in cases:
            ours, theirs = (seconds(each, *case) for each in (Path(__file__).parents[1], release))
            ratios = (
                (f"{1000 * a:.1f}", f"{b / a:.1f}") for a, b in zip(ours, theirs, strict=True)
            )
            row(case[0].stem, *(cell for pair in ratios for cell in pair))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(each) for each in sys.argv[2:]])

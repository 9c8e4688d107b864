import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "ggr_gym"
LEVELS = {
    "rules": 1,
    "transducers": 1,
    "logic": 1,
    "theorems": 1,
    "cascades": 2,
    "formats": 2,
    "transduction": 3,
    "tasks": 4,
    "envs": 5,
}


@pytest.mark.parametrize("layer", LEVELS)
def test_imports_point_one_way(layer):
    files = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]
    assert files
    for file in files:
        for module in re.findall(r"^\s*(?:from|import) ([\w.]+)", file.read_text(), re.MULTILINE):
            top, _, rest = module.partition(".")
            assert top not in ("torch", "ggr_agents", "gymnasium" * (layer != "envs")), file
            if top == "ggr_gym" and (other := rest.partition(".")[0]) != layer:
                assert LEVELS.get(other, 0) < LEVELS[layer], file

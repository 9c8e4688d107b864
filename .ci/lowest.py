"""Print a pip constraint for the lowest release series that each dependency allows."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
for requirement in project["dependencies"]:
    name, lowest = re.split(">=|,", requirement)[:2]
    print(f"{name}=={lowest if '.' in lowest else lowest + '.0'}.*")

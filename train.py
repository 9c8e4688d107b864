"""The same as `ggr train`."""

import sys

from ggr_agents.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])

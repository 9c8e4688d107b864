"""The same as `ggr train`."""

import sys

from ggr_agents.__main__ import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])

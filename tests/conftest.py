import contextlib
import io
import json
import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings
from selenium import webdriver
from stable_baselines3.common.utils import set_random_seed

from ggr_agents.cli import main
from ggr_gym.compilation.cache import announce_compiling

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

announce_compiling()  # it speaks once, and then leaves the tests' messages alone

ROOT = Path(__file__).parents[1]
os.environ.setdefault("GGR_DATA", str(ROOT.parent / "shared" / "data"))
SEED = int(os.environ.get("GGR_TEST_SEED", "0"))


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """No test may pass on what an earlier run remembered."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session", autouse=True)
def heeded_interrupts():
    """A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def same_luck(monkeypatch):
    """Whatever a test leaves unseeded draws the same numbers in every run and order of tests."""
    entropy = random.Random(SEED)
    monkeypatch.setattr("numpy.random.bit_generator.randbits", entropy.getrandbits)  # for seed=None
    monkeypatch.setattr("secrets.randbelow", entropy.randrange)  # for the problems of `ggr rerun`
    set_random_seed(SEED)  # the global generators of Python, NumPy and torch


@pytest.fixture(scope="session")
def public_data():
    """Finds a published file, or skips the test."""
    folder = Path(os.environ["GGR_DATA"])

    def find(name):
        if not (folder / name).exists():
            pytest.skip(f"needs the public data set {name}; set GGR_DATA to its folder")
        return folder / name

    return find


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        """The message of a command that must have stopped at a user's mistake."""
        assert (self.code, self.out) == (2, "")
        return self.err


@pytest.fixture
def ggr(monkeypatch, tmp_path):
    """Runs the command in this process, from an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with (
            contextlib.redirect_stdout(io.StringIO()) as out,
            contextlib.redirect_stderr(io.StringIO()) as err,
            pytest.raises(SystemExit) as stopped,
        ):
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code, out.getvalue(), err.getvalue())

    return run


@pytest.fixture
def browser():
    if not (shutil.which("chromedriver") and shutil.which("chromium")):
        pytest.skip("needs Chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    quiet = "disable-background-networking disable-component-update disable-sync no-first-run"
    for flag in ["headless", "disable-gpu", *quiet.split()] + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    service = webdriver.ChromeService(shutil.which("chromedriver"), log_output=subprocess.DEVNULL)
    with webdriver.Chrome(options, service) as chromium:
        yield chromium

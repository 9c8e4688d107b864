"""The folder in which a training run keeps everything."""

import json
import shutil
from pathlib import Path
from typing import Any

from ggr_agents.records import storage
from ggr_agents.records.config import CONFIG_FILE, WEIGHTS_FILE, Config, load_stored_config
from ggr_agents.records.provenance import hardware, versions
from ggr_gym.errors import InputError, notify
from ggr_gym.files import PathLike, make_folder, write_whole

FORMAT = 1
_MAY_CHANGE_ON_RESUME = {"steps", "device", "threads", "search", "validation"}


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.config = self.path / CONFIG_FILE
        self.results = self.path / "results.json"
        self.checkpoint = self.path / "checkpoint.safetensors"
        self.weights = self.path / WEIGHTS_FILE
        self.tensorboard = self.path / "tensorboard"

    def check_free(self, overwrite: bool) -> None:
        if self.checkpoint.exists():
            if not overwrite:
                raise InputError(
                    f"{self.path} already holds a run; continue it with --resume, replace it "
                    "with --overwrite, or choose another folder with --out"
                )
        elif self.path.exists() and (self.path.is_file() or self._has_other_files()):
            raise InputError(f"{self.path} is not a run's folder; choose a new one with --out")

    def create(self) -> None:
        """Make the folder, without the logs of a run that it replaces."""
        shutil.rmtree(self.tensorboard, ignore_errors=True)
        make_folder(self.path)

    def load_checkpoint(self, config: Config) -> storage.Stored:
        if not self.checkpoint.exists():
            raise InputError(f"{self.path} has no run to resume; check --out, or drop --resume")
        checkpoint = storage.load(self.checkpoint)
        for key, before in checkpoint.config:
            if key not in _MAY_CHANGE_ON_RESUME and before != getattr(config, key):
                raise InputError(
                    f"{self.path} was started with {key}: {before}; "
                    f"to continue it as it was, run: ggr train {self.path} --resume"
                )
        return checkpoint

    def settings(self) -> dict[str, Any]:
        """Those of config.yaml, or the checkpoint's own if that is damaged."""
        if not self.checkpoint.exists():
            return load_stored_config(self.config).model_dump()
        try:
            written = load_stored_config(self.config).model_dump(exclude_unset=True)
        except InputError:
            written = {}
        stored = storage.load(self.checkpoint).config.model_dump()
        # A file that was cut short may still be valid YAML. A whole one always ends in this key.
        if "collapse" in written and written["collapse"].keys() == stored["collapse"].keys():
            return {**written, "format": stored["format"]}
        notify(f"{self.config} is damaged, so the checkpoint's own config is used")
        return stored

    def describe(self, config: Config, results: dict[str, Any]) -> None:
        write_whole(self.config, config.to_yaml())
        record = {"format": FORMAT, "versions": versions(), "hardware": hardware(), **results}
        write_whole(self.results, json.dumps(record, indent=2) + "\n")

    def _has_other_files(self) -> bool:
        # A kill during the first write can leave a hidden draft behind.
        return any(not entry.name.startswith(".") for entry in self.path.iterdir())

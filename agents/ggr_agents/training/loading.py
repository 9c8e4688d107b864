"""Loading a model of GGRPolicy at other sizes, and on a machine without the GPU that saved it."""

import base64
import io
import json
import pickle
import zipfile
from typing import Any, TypeVar

import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.save_util import open_path

from ggr_agents.training.sb3_policy import UNUSED_ARGUMENTS, GGRPolicy

_Algorithm = TypeVar("_Algorithm", bound=BaseAlgorithm)


def load_model(
    algorithm: type[_Algorithm],
    path: Any,
    env: Any = None,
    device: torch.device | str = "auto",
    custom_objects: dict[str, Any] | None = None,
    *args: Any,
    **kwargs: Any,
) -> _Algorithm:
    """Load a model that Stable-Baselines3 saved, where the algorithm's own `load` would refuse.

    A model of `GGRPolicy` takes the spaces of `env` in place of its own, so it can go on training
    on larger problems. A network of your own that was saved on a GPU also loads without one.
    Such a file holds pickles, so load only those that you trust.

    Args:
        algorithm: The model's class, such as `MaskablePPO`.
        path: The file that `model.save` wrote.
        env: The environment to go on with, if any.
        device: Where the model is put.
        custom_objects: As in the algorithm's `load`, which also gets any further arguments.

    Example:
        ```python
        model = load_model(MaskablePPO, "model.zip", env=larger)
        ```
    """
    replaced = dict(custom_objects or {})
    saved = _saved_settings(path)
    policy_class = replaced.get("policy_class") or _unpickled(saved.get("policy_class", object))
    if issubclass(policy_class, GGRPolicy):
        if "policy_kwargs" not in replaced:
            given = _unpickled(saved.get("policy_kwargs", {}))
            used = {name: value for name, value in given.items() if name not in UNUSED_ARGUMENTS}
            replaced["policy_kwargs"] = used
        if env is not None:
            replaced.setdefault("observation_space", env.observation_space)
            replaced.setdefault("action_space", env.action_space)
    # Not `algorithm.load`, which is this very function for SelfImitation.
    stock_load = BaseAlgorithm.load.__func__  # type: ignore[attr-defined]
    model: _Algorithm = stock_load(algorithm, path, env, device, replaced, *args, **kwargs)
    return model


def _saved_settings(path: Any) -> dict[str, Any]:
    file = open_path(path, "r", suffix="zip")
    try:
        with zipfile.ZipFile(file) as archive:
            return dict(json.loads(archive.read("data")))
    finally:
        if file is not path:
            file.close()


def _unpickled(setting: Any) -> Any:
    """Stable-Baselines3 keeps a setting that JSON cannot hold as a pickle, in base 64."""
    if isinstance(setting, dict) and ":serialized:" in setting:
        return _OntoTheCPU(io.BytesIO(base64.b64decode(setting[":serialized:"]))).load()
    return setting


class _OntoTheCPU(pickle.Unpickler):
    """A user's own network is pickled among the settings, where `device` does not reach it."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("torch.storage", "_load_from_bytes"):
            return lambda data: torch.load(io.BytesIO(data), "cpu", weights_only=False)
        return super().find_class(module, name)

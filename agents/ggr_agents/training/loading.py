"""Loading a model of GGRPolicy at other sizes, and on a machine without the GPU that saved it."""

from contextvars import ContextVar
from typing import Any

import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.save_util import load_from_zip_file

from ggr_agents.training.sb3_policy import UNUSED_ARGUMENTS, GGRPolicy

_is_loading = ContextVar("is_loading", default=False)
_stock_load: Any = BaseAlgorithm.load.__func__  # type: ignore[attr-defined]


def load_at_any_size(
    cls: type[BaseAlgorithm],
    path: Any,
    env: Any = None,
    device: torch.device | str = "auto",
    custom_objects: dict[str, Any] | None = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """Stable-Baselines3's `load`. A GGRPolicy takes the spaces of `env`, in place of its own."""
    before = _is_loading.set(True)
    try:
        stored = load_from_zip_file(path, custom_objects=custom_objects, device="cpu")[0] or {}
        if issubclass(stored.get("policy_class", object), GGRPolicy):
            given = stored["policy_kwargs"].items()
            changes = {"policy_kwargs": {k: v for k, v in given if k not in UNUSED_ARGUMENTS}}
            if env is not None:
                changes["observation_space"] = env.observation_space
                changes["action_space"] = env.action_space
            custom_objects = changes | (custom_objects or {})
        return _stock_load(cls, path, env, device, custom_objects, *args, **kwargs)
    finally:
        _is_loading.reset(before)


def _on_the_cpu(storage: Any, location: str) -> Any:
    """A user's own network is pickled among the settings, where `device` does not reach it."""
    return storage if _is_loading.get() else None


torch.serialization.register_package(0, lambda storage: None, _on_the_cpu)

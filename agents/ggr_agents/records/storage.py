"""Tensors with their config, as safetensors: opening such a file runs no code."""

import json
import os
from typing import Any, NamedTuple

import safetensors
import safetensors.torch
from pydantic import ValidationError
from torch import Tensor

from ggr_agents.records.config import STORED, Config
from ggr_agents.records.migration import current_config
from ggr_agents.records.provenance import versions
from ggr_agents.records.shipped import HEADER
from ggr_gym.errors import InputError
from ggr_gym.files import PathLike, write_whole

FORMAT = 1


class Stored(NamedTuple):
    tensors: dict[str, Tensor]
    config: Config
    notes: dict[str, Any]


def save(path: PathLike, stored: Stored) -> None:
    header = {
        "format": FORMAT,
        "config": stored.config.model_dump(),
        "versions": versions(),
        "notes": stored.notes,
    }
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in stored.tensors.items()}
    write_whole(path, safetensors.torch.save(tensors, {HEADER: json.dumps(header)}))


def load(path: PathLike) -> Stored:
    try:
        with safetensors.safe_open(str(path), "pt") as file:
            header = json.loads((file.metadata() or {})[HEADER])
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        if header["format"] == FORMAT:
            config = Config.model_validate(current_config(header["config"]), context=STORED)
            return Stored(tensors, config, header["notes"])
    except (
        OSError,
        AttributeError,
        KeyError,
        TypeError,
        ValueError,
        safetensors.SafetensorError,
    ) as error:
        if isinstance(error, ValidationError) and not (first := error.errors()[0])["loc"]:
            raise InputError(f"{path}: {first['msg'].removeprefix('Value error, ')}") from None
        if os.path.isfile(path) and str(path).endswith(".safetensors"):
            raise InputError(
                f"{path} is damaged, or not from `ggr train`; restore it. A run's weights are "
                "written again from its checkpoint by `ggr train RUN --resume`"
            ) from None
        raise InputError(f"{path}: not a file that `ggr train` wrote; name a run folder") from None
    raise InputError(f"{path} has format {header['format']}, not {FORMAT}; upgrade ggr-gym")

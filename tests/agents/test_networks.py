import gymnasium as gym
import numpy as np
import pytest
import torch

from ggr_agents.networks.guides import Guide
from ggr_agents.networks.policy import Policy
from ggr_agents.records.catalogue import CATALOGUE, shipped_name
from ggr_agents.records.shipped import shipped_weights
from ggr_agents.solvers.solver import rows_of

READERS = [
    "GGRQuotient-Medium-v0",
    "GGRTransducerEdges-Medium-v0",
    "GGRRuleSearch-Medium-v0",
    "GGRPremiseSelection-Medium-v0",
    "GGRPremiseSelection-Hard-v0",
]
pytestmark = pytest.mark.parametrize("env_id", list(dict.fromkeys([*CATALOGUE, *READERS])))


def observations(env_id, count, device):
    seen, _ = gym.make_vec(env_id, count).reset(seed=0)
    return {key: torch.as_tensor(array).float().to(device) for key, array in seen.items()}


def examples_for(guide, env_id):
    seen, _ = gym.make_vec(env_id, 4).reset(seed=0)
    weights = shipped_weights(shipped_name("policy", env_id))
    solvers = (guide.solver(each, weights) for each in rows_of(guide.solver, seen))
    return [example for solver in solvers for example in solver.practise(10_000)[1]]


def copies_from_the_host(function, arguments):
    """A table that a network needs must be one of its buffers, which move with it."""
    if function in (torch.tensor, torch.as_tensor, torch.from_numpy, torch.Tensor.new_tensor):
        return True
    if function is torch.Tensor.__getitem__:
        index = arguments[1]
        return any(
            isinstance(i, list | np.ndarray)
            for i in (index if isinstance(index, tuple) else [index])
        )
    return any(isinstance(each, torch.Tensor) and each.is_cpu and each.ndim for each in arguments)


@pytest.mark.parametrize("training", [False, True])
def test_a_forward_pass_reads_no_value_and_has_no_loop_over_the_batch(env_id, training):
    """Meta tensors hold no data, so anything that would wait for a GPU raises on them."""
    network = Policy.shipped(shipped_name("policy", env_id)).network.to("meta").train(training)
    if isinstance(network, Guide):
        assert network.loss(examples_for(network, env_id)).device.type == "meta"
        return
    calls = []

    class Counting(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            calls[-1] += 1
            assert not copies_from_the_host(function, args)
            return function(*args, **(kwargs or {}))

    for count in (2, 16):
        batch = observations(env_id, count, "meta")
        calls.append(0)
        with Counting():
            logits, values = network(batch)
        assert (len(logits), values.shape, logits.device.type) == (count, (count, 1), "meta")
    assert calls[0] == calls[1]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_gpu_gives_the_same_logits_with_no_sync(env_id):
    name, batch = shipped_name("policy", env_id), observations(env_id, 64, "cuda")
    on_cpu, on_gpu = (Policy.shipped(name, device).network.eval() for device in ("cpu", "cuda"))
    if isinstance(on_cpu, Guide):
        examples = examples_for(on_cpu, env_id)
        losses = on_gpu.loss(examples).cpu(), on_cpu.loss(examples)
        torch.testing.assert_close(*losses, atol=1e-3, rtol=1e-3)
        return
    torch.cuda.set_sync_debug_mode("error")
    try:
        logits = on_gpu(batch)[0]
    finally:
        torch.cuda.set_sync_debug_mode("default")
    expected = on_cpu(observations(env_id, 64, "cpu"))[0]
    torch.testing.assert_close(logits.cpu(), expected, atol=1e-3, rtol=1e-3)

import json

import pytest
import torch
from torch import nn

import supervised_networks as supervised
from ggr_agents.proving import load_selector
from ggr_gym.logic import KnowledgeBase
from ggr_gym.logic.questions import Question
from ggr_gym.tasks.protocols import all_questions, permute
from ggr_gym.tasks.random_proofs import random_questions

PETS = "All dogs are mammals.\nno mammals are fish\nSome pets are dogs\nall carp are fish\n"
CHAIN = all_questions(KnowledgeBase(["a -> b", "b -> c", "c -> d", "b -> e"]))


@pytest.mark.parametrize("logic", ["implications", "syllogisms"])
def test_the_shipped_policy_proves_far_longer_chains_than_it_saw(logic):
    sizes = {"lengths": (15, 20), "constants": 25, "extra_premises": 0}
    questions = random_questions(100, "validation", logic=logic, **sizes)
    assert sum(map(Question.accepts, questions, load_selector("policy")(questions))) >= 97


@pytest.mark.parametrize("agent", ["search", "policy"])
def test_prove_prints_each_step(ggr, write, agent):
    proved = ggr("prove", write("kb.txt", PETS), "some pets are not carp", "--agent", agent)
    assert [" ".join(line.split()) for line in proved.out.splitlines()] == [
        "some pets are not carp: derivable",
        "1. Some pets are dogs",
        "2. All dogs are mammals. so some pets are mammals",
        "3. no mammals are fish so some pets are not fish",
        "4. all carp are fish so some pets are not carp",
    ]


@pytest.mark.parametrize("agent", ["search", "policy"])
def test_queries_give_json_lines_and_warn_of_unknown_constants(ggr, write, agent):
    base = write("kb.txt", "b => c\na → b\n")
    queries = write("queries.txt", "a -> c\nc -> a\na -> z\na -> a\n")
    proved = ggr("prove", base, "--queries", queries, "--agent", agent, "--json")
    assert [tuple(json.loads(line).values()) for line in proved.out.splitlines()] == [
        ("a -> c", True, ["a → b", "b => c"]),
        ("c -> a", False, []),
        ("a -> z", False, []),
        ("a -> a", True, []),
    ]
    assert "'z' is not a constant" in proved.err


def test_a_wrong_answer_is_reported_and_never_replaced(ggr, write):
    base = write("kb.txt", "".join(f"x{n} -> x{n + 1}\n" for n in range(30)))
    proved = ggr("prove", base, "x0 -> x20", "--agent", "random", "--json")
    assert proved.json == {"hypothesis": "x0 -> x20", "derivable": None, "premises": []}
    assert "the checker rejected 1 of 1" in proved.err


def test_an_inconsistent_knowledge_base_is_refused_with_its_clash(ggr, write):
    message = ggr("prove", write("kb.txt", f"{PETS}some dogs are fish\n"), "a -> b").refusal
    clash = {line.strip() for line in message.splitlines()[1:]}
    assert clash == {"All dogs are mammals.", "no mammals are fish", "some dogs are fish"}


@pytest.mark.parametrize(
    ("steps", "restarts", "warning"), [(3, [256], "restarted"), (1, [], "more")]
)
def test_training_notices_a_collapse(ggr, write, steps, restarts, warning):
    config = write(
        "stuck.yaml",
        "env: GGRPremiseSelection-v0\nenv_args: {task: mixed, invalid: 1, questions: 50}\n"
        "ppo: {envs: 32, rollout_steps: 8, batch_size: 256}\nvalidation: {every: 256}\n"
        "collapse: {floors: {proved: 0.1}, after: 256}\n",
    )
    trained = ggr("train", config, "--steps", 256 * steps - 1, "--json")
    assert (trained.json["restarts"], trained.json["collapsed"]) == (restarts, ["proved"])
    assert warning in trained.err


@pytest.mark.parametrize("architecture", [supervised.MLP, supervised.RNN])
def test_a_supervised_network_fits_its_corpus_and_fails_on_a_permutation(architecture):
    select = supervised.fit(architecture, CHAIN, epochs=400)
    assert all(map(Question.accepts, CHAIN, select(CHAIN)))
    permuted = permute(CHAIN, seed=0)
    assert not all(map(Question.accepts, permuted, select(permuted)))


def test_the_grouped_first_layer_trains_as_a_plain_one_does():
    data, rows = supervised.Encoded(CHAIN + permute(CHAIN, 1), "one-hot"), torch.arange(40)
    inputs = torch.cat([data.premises[data.base_of].flatten(1), data.hypotheses], 1)
    grouped = supervised.MLP(data, width=8)
    plain = nn.Sequential(nn.Linear(inputs.shape[1], 8), nn.Tanh(), nn.Linear(8, 4))
    plain[0].load_state_dict(grouped.first.state_dict())
    plain[2].load_state_dict(grouped.last.state_dict())
    for network, arguments in [(grouped, (data, rows)), (plain, (inputs,))]:
        optimiser = torch.optim.Adamax(network.parameters(), 0.01)
        for _ in range(20):
            optimiser.zero_grad()
            (network(*arguments) - 1).square().sum().backward()
            optimiser.step()
    torch.testing.assert_close(grouped(data, rows), plain(inputs), atol=1e-3, rtol=0)


def test_the_rnn_has_the_gradients_of_a_plain_one():
    data, rows = supervised.Encoded(CHAIN + permute(CHAIN, 1), "binary"), torch.arange(40)
    network = supervised.RNN(data, width=8)
    formulas = torch.cat([data.premises[data.base_of], data.hypotheses[:, None]], 1)
    outputs = network(data, rows), network.last(network.layers(formulas)[0][:, -1])
    ours, plain = (torch.autograd.grad(o.square().sum(), network.parameters()) for o in outputs)
    torch.testing.assert_close(ours, plain, atol=1e-4, rtol=1e-4)

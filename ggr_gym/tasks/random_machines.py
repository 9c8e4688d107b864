"""Random Mealy machines, their unfolded copies, and their traces."""

import random

from ggr_gym.errors import InputError
from ggr_gym.transducers.machine import Arc, State, Transducer
from ggr_gym.transducers.minimisation import minimise
from ggr_gym.transducers.weighted import Trace


def random_machine(rng: random.Random, states: int, inputs: int, outputs: int) -> Transducer:
    """A complete, minimal machine of exactly this size.

    Half are uniform. The others lean, by random amounts, towards what real systems have: inputs
    that change nothing, a usual answer to each input, and a state that many arcs fall into.
    """
    while True:
        is_uniform = rng.random() < 0.5
        stays, falls, usual = (
            (0, 0, 0) if is_uniform else (rng.uniform(0, x) for x in (0.6, 0.5, 0.9))
        )
        targets: dict[tuple[int, int], int] = {}
        for state in range(1, states):  # a spanning tree keeps every state reachable
            free = [(s, i) for s in range(state) for i in range(inputs) if (s, i) not in targets]
            targets[rng.choice(free)] = state
        answers = [rng.randrange(outputs) for _ in range(inputs)]
        arcs = []
        for state in range(states):
            for token in range(inputs):
                drawn = rng.choices(
                    [state, states - 1, rng.randrange(states)], [stays, falls, 1.1 - stays - falls]
                )
                output = answers[token] if rng.random() < usual else rng.randrange(outputs)
                target = targets.get((state, token), drawn[0])
                arcs.append(Arc(state, f"i{token}", (f"o{output}",), target))
        machine = Transducer(arcs, 0)
        if len(minimise(machine).states) == states:
            return machine


def unfold(machine: Transducer, copies: int, rng: random.Random) -> Transducer:
    """An equivalent machine with up to `copies` of each state: each arc leads to a random copy."""
    number: dict[tuple[State, int], int] = {(machine.start, 0): 0}
    pending = list(number)
    arcs = []
    for copy in pending:
        for arc in machine.leaving[copy[0]]:
            target = arc.target, rng.randrange(copies)
            if target not in number:
                number[target] = len(number)
                pending.append(target)
            arcs.append(Arc(number[copy], arc.input, arc.output, number[target]))
    halting = {
        n: machine.halting[state] for (state, _), n in number.items() if state in machine.halting
    }
    return Transducer(arcs, 0, halting, initial=machine.initial)


def disturb(machine: Transducer, share: float, rng: random.Random) -> Transducer:
    """The machine, with about this share of its arcs writing some other arc's output."""
    arcs = (
        arc._replace(output=rng.choice(machine.arcs).output) if rng.random() < share else arc
        for arc in machine.arcs
    )
    return Transducer(arcs, machine.start, machine.halting, initial=machine.initial)


def random_traces(
    machine: Transducer, count: int, max_length: int, rng: random.Random, noise: float = 0.0
) -> list[Trace]:
    """Walks of 1 to `max_length` steps. Each output token is wrong with probability `noise`."""
    if not machine.moves[machine.start] or any(len(arc.output) != 1 for arc in machine.arcs):
        raise InputError("traces need a Mealy machine, with one output token on every arc")
    tokens = list(dict.fromkeys(arc.output[0] for arc in machine.arcs))
    traces = []
    for _ in range(count):
        state = machine.start
        text = []
        output = []
        for _ in range(rng.randint(1, max_length)):
            if arcs := machine.leaving[state]:
                _, token, (written,), state = arcs[int(rng.random() * len(arcs))]
                if noise and rng.random() < noise:
                    written = rng.choice([other for other in tokens if other != written] or tokens)
                text.append(str(token))
                output.append(written)
        traces.append((tuple(text), tuple(output)))
    return traces

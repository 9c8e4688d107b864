"""The expert, which knows the hidden DFA."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import kernel
from ggr_gym.envs.open_dfas.generator import LETTERS, Problems
from ggr_gym.envs.open_dfas.state import State
from ggr_gym.transducers.learning.hypotheses import KEEP, NONE


@kernel
def choose_actions(
    generated: Problems, slots: Array, state: State, truth: Array, actions: Array
) -> None:
    """Merge the heaviest frontier state into one that is the same state of the hidden DFA."""
    for row in range(len(actions)):
        actions[row] = KEEP
        if state.done[row]:
            continue
        target, arcs = generated.targets[slots[row]], state.arcs[row]
        states = state.episodes[row].states
        truth[:states] = NONE
        truth[0] = 0
        for number in range(states):  # a state is kept after the one that leads to it
            for letter in range(LETTERS):
                if arcs[number, letter] >= 0 and truth[arcs[number, letter]] == NONE:
                    truth[arcs[number, letter]] = target[truth[number], letter]
        wanted = target[truth[state.frontier[row, 0, 0]], state.frontier[row, 0, 1]]
        for number in range(states):
            if truth[number] == wanted and state.mask[row, number + 1]:
                actions[row] = number + 1
        while not state.mask[row, actions[row]]:  # after mistakes, there may be no room to keep
            actions[row] += 1

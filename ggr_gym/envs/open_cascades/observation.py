"""The replacements on offer, and what each would do to the words."""

from ggr_gym.arrays import Array
from ggr_gym.cascades import proposals, words
from ggr_gym.cascades.proposals import MEASURES, Proposal
from ggr_gym.compilation.kernels import fill, jitable
from ggr_gym.envs.core import rng
from ggr_gym.envs.open_cascades.generator import LONGEST
from ggr_gym.envs.open_cascades.state import (
    CHANGED,
    CHANGES,
    END,
    LEGAL,
    SOURCE_SIZE,
    SPELLS,
    TARGET_SIZE,
    TOTALS,
    USED,
    WORSENED,
    Scratch,
    State,
)


@jitable
def update_observation(wanted: Array, state: State, scratch: Scratch, row: int) -> None:
    """The proposals that lower the measures most, in the order of their finding."""
    work = scratch.proposer
    proposals.propose(state.words[row], wanted, work)
    count = proposals.cheapest(work, scratch.prices, scratch.chosen, scratch.costs)
    chosen = scratch.chosen[:count]
    fill(state.proposals[row], 0)
    fill(state.hints[row], 0)
    content = work.counts[0].content + state.status[row, USED]
    for index in chosen:
        action = 0
        for other in chosen:
            if other < index:
                action += 1
        _show_proposal(
            work.proposals[index], state.proposals[row, action], state.hints[row, action]
        )
        state.outcomes[row, action] = content + work.proposals[index].effect
    for measure in range(MEASURES):
        state.status[row, TOTALS + measure] = work.totals[measure]
    update_mask(state, row, count, False, content)


@jitable
def _show_proposal(proposal: Proposal, letters: Array, hints: Array) -> None:
    for place in range(LONGEST):
        letters[place] = words.letter_at(proposal.source, place)
        letters[LONGEST + place] = words.letter_at(proposal.target, place)
    hints[SOURCE_SIZE] = words.size_of(proposal.source)
    hints[TARGET_SIZE] = words.size_of(proposal.target)
    hints[CHANGED] = proposal.changed
    hints[WORSENED] = proposal.worsened
    for measure in range(MEASURES):
        hints[CHANGES + measure] = proposal.change[measure]


@jitable
def update_mask(state: State, row: int, offered: int, is_spelling: bool, content: int) -> None:
    """`content` is a hash of the state."""
    for action in range(state.mask.shape[1]):
        is_legal = action < offered or action > END or (action == END and is_spelling)
        state.mask[row, action] = state.hints[row, action, LEGAL] = is_legal
        state.hints[row, action, SPELLS] = action >= END
        if action >= END:
            state.outcomes[row, action] = rng.mix_hash(content, action)

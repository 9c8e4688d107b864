"""A policy that writes a rule with the cursor, from the raw pairs alone.

It has no embedding of any token. All that it knows of two tokens is whether they are the same, and
how long the run of equal tokens around them is.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ggr_agents.networks.layers import Update, join, largest, mlp, stack
from ggr_gym.envs.rule_writing.cursor import LITERAL, VARIABLE

_MATCH, _OWN, _COMPANY = 7, 4, 5  # the numbers of features below
_EDGE_GAIN = 4  # so that at first an edge's few features weigh as much as its nodes' states
_PADDING_MESSAGE = -64.0  # lower than any real message, so that the largest is never padding's


class Reading(NamedTuple):
    """What the network makes of some problems, wherever their cursors are.

    On arrays this small, a call of torch costs more than its arithmetic. So these are laid out for
    `decide` to fetch what it needs in few calls.
    """

    # These have a row for each problem.
    inputs: Tensor  # a state for each token of the target's input
    pairs: Tensor  # a state for each pair
    lengths: Tensor  # of the inputs, with the target's first
    shared: Tensor  # for each pair and token of the target's input, 1 if the pair has that token
    # This has a row for each token of each target's input.
    in_pairs: Tensor  # how it matches each pair
    # These have a row for each token of each target's output.
    outputs: Tensor  # its state
    out_pairs: Tensor  # how it matches each pair
    out_runs: Tensor  # the run of equal tokens from it and from each place of that output
    copy_runs: Tensor  # the same, from each place of the target's input


def _equal_tokens(one: Tensor, other: Tensor) -> Tensor:
    """`[i, j, ...]`: 1 where `one[..., i]` and `other[..., j]` are the same token, and no padding.

    The places come first, so that counting along them works on whole blocks of memory.
    """
    one = one.movedim(-1, 0).contiguous()[:, None]
    other = other.movedim(-1, 0).contiguous()
    return (one.where(one > 0, -1) == other).to(torch.int16)


def runs(equal: Tensor, backwards: bool = False) -> Tensor:
    """`[i, j, ...]`: how many tokens are equal from the places i and j on, or up to them."""
    counts = equal.clone()
    earlier = counts[:-1, :-1].unbind()
    later = counts[1:, 1:].unbind()
    if backwards:
        steps = zip(later, earlier, strict=True)
    else:
        steps = zip(earlier[::-1], later[::-1], strict=True)
    for own, neighbour in steps:
        own.addcmul_(own, neighbour)  # an equal token adds 1 to its neighbour's run
    return counts


def _matches(strings: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """How each token of the first string matches each other string and its own, and its runs."""
    target = strings[:, :1]
    lengths = (strings[:, 1:] > 0).sum(-1)
    places = torch.arange(target.shape[-1], device=target.device)
    equal = _equal_tokens(target, strings)
    ahead = runs(equal)
    behind = runs(equal, backwards=True)

    # These are by the target's token, the problem, and the other string.
    last = (lengths - 1).clamp(min=0).expand(len(places), 1, -1, -1)
    from_start = ahead[:, 0, :, 1:] / lengths.clamp(min=1)
    to_end = behind[..., 1:].gather(1, last)[:, 0] / lengths.clamp(min=1)
    place = places[:, None, None]
    is_within = torch.where(from_start == 1, place + lengths, 0).cummax(0).values > place
    longest = (each.amax(1)[..., 1:].float().log1p() for each in (ahead, behind))
    matches = stack(from_start == 1, to_end == 1, is_within, from_start, to_end, *longest)

    own = ahead[..., 0].permute(2, 0, 1).float().contiguous()
    repeats = own * (places[:, None] != places)
    is_token = target[:, 0] > 0
    left = (is_token.sum(1, True) - places).clamp(min=1)
    alone = stack(places == 0, 1 / left, repeats.amax(-1).log1p(), repeats.sign().sum(-1).log1p())
    return matches.transpose(0, 1).contiguous(), alone, own


class _Exchange(nn.Module):
    """Two sets of nodes hear each other: each takes the largest message over its edges."""

    def __init__(self, width: int, features: int) -> None:
        super().__init__()
        self.one, self.other = (nn.Linear(width, width // 2, bias=False) for _ in range(2))
        self.edge = nn.Linear(features + 1, width // 2, bias=False)
        # The weight of the last feature is not learned.
        self.gain = nn.Buffer(torch.tensor([_EDGE_GAIN] * features + [0.0]), persistent=False)
        self.fixed = nn.Buffer(torch.tensor([0] * features + [_PADDING_MESSAGE]), persistent=False)

    def forward(self, one: Tensor, other: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
        """The last feature of an edge is 1 if a node of it is padding."""
        weight = self.fixed.addcmul(self.edge.weight, self.gain)
        messages = nn.functional.linear(edges, weight)
        messages += self.one(one).unsqueeze(2)
        messages += self.other(other).unsqueeze(1)
        return largest(messages, 2).relu(), largest(messages, 1).relu()


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.in_pairs = _Exchange(width, _MATCH)
        self.out_pairs = _Exchange(width, _MATCH)
        self.in_out = _Exchange(width, _COMPANY)
        heard = 2 * (width // 2)
        self.inputs = Update(width, heard + 3 * width)
        self.outputs = Update(width, heard + width)
        self.pairs = Update(width, heard)

    def forward(self, states: list[Tensor], edges: list[Tensor], is_input: Tensor) -> list[Tensor]:
        inputs, outputs, pairs = states
        input_hears, of_input = self.in_pairs(inputs, pairs, edges[0])
        output_hears, of_output = self.out_pairs(outputs, pairs, edges[1])
        across, back = self.in_out(inputs, outputs, edges[2])
        padded = nn.functional.pad(inputs * is_input, (0, 0, 1, 1))
        whole = padded.sum(1, True) / is_input.sum(1, True).clamp(min=1)
        return [
            self.inputs(inputs, input_hears, across, padded[:, :-2], padded[:, 2:], whole),
            self.outputs(
                outputs, output_hears, back, nn.functional.pad(outputs[:, :-1], (0, 0, 1, 0))
            ),
            self.pairs(pairs, of_input, of_output),
        ]


class RuleReader(nn.Module):
    """The target's tokens and the pairs exchange messages for `depth` layers. Heads then score each
    action from the states at the cursor."""

    reads = ("inputs", "outputs", "roles", "sources", "spans", "classes", "cursor")
    problem_keys = ("inputs", "outputs")

    def __init__(self, width: int = 32, depth: int = 3) -> None:
        super().__init__()
        self.embed = nn.ModuleList(nn.Linear(n, width) for n in (_OWN + 2, _OWN, 5))
        self.layers = nn.ModuleList(_Layer(width) for _ in range(depth))
        self.summarise = mlp(3 * width + 4, 2 * width, width)
        self.plain = mlp(width, width, 6)
        self.span_pair = mlp(3 * _MATCH + 1, width, width // 2)
        self.variable = mlp(2 * width + width // 2 + 6, width, 2)
        self.pair = mlp(2 * width + _MATCH + 3, width, 1)

    def forward(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        return self.decide(self.read(observation), observation)

    def read(self, observation: dict[str, Tensor]) -> Reading:
        """The costly part. It needs only the `problem_keys`, which no step of a rule changes."""
        inputs, outputs = observation["inputs"], observation["outputs"]
        in_pairs, in_alone, _ = _matches(inputs)
        out_pairs, out_alone, out_runs = _matches(outputs)
        copy_runs = runs(_equal_tokens(outputs[:, 0], inputs[:, 0]))
        copy_runs = copy_runs.permute(2, 0, 1).float().contiguous()
        is_input = inputs[:, 0] > 0
        is_output = outputs[:, 0] > 0
        is_pair = inputs[:, 1:, 0] > 0
        sizes = [(each > 0).sum(-1) for each in (inputs, outputs)]
        shares = (each[:, 1:] / each[:, :1].clamp(min=1) for each in sizes)
        known = stack(*shares, *(each[:, 1:].log1p() for each in sizes), sizes[0][:, 1:] == 1)
        # Whether an input token begins or ends any input that is shown.
        lasts = inputs.gather(-1, (sizes[0][..., None] - 1).clamp(min=0))
        borders = stack(
            *(
                (inputs[:, 0, :, None] == each.mT).any(-1)
                for each in (inputs[:, 1:, :1], lasts[:, 1:])
            )
        )
        # In how many pairs an input token and an output token occur together, or one alone.
        has_in = (in_pairs[..., -1] > 0).float()
        has_out = (out_pairs[..., -1] > 0).float()
        both = has_in @ has_out.mT
        one = has_in.sum(-1)[..., None] - both
        other = has_out.sum(-1)[:, None] - both
        company = stack(
            both.log1p() / 2, one == 0, other == 0, (one + other).log1p() / 2, copy_runs.mT > 0
        )

        def with_padding(features: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
            return join(features, stack(~(rows[:, :, None] & columns[:, None])))

        edges = [
            with_padding(in_pairs, is_input, is_pair),
            with_padding(out_pairs, is_output, is_pair),
            with_padding(company, is_input, is_output),
        ]
        features = join(in_alone, borders), out_alone, known
        states = [embed(each) * 2 for embed, each in zip(self.embed, features, strict=True)]
        for layer in self.layers:
            states = layer(states, edges, is_input[..., None])
        input_states, output_states, pair_states = states
        return Reading(
            inputs=input_states,
            pairs=pair_states,
            lengths=sizes[0],
            shared=has_in.mT.contiguous(),
            in_pairs=in_pairs.flatten(0, 1),
            outputs=output_states.flatten(0, 1),
            out_pairs=out_pairs.flatten(0, 1),
            out_runs=out_runs.flatten(0, 1),
            copy_runs=copy_runs.flatten(0, 1),
        )

    def decide(
        self, reading: Reading, observation: dict[str, Tensor], target: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """`target` has the row of `reading` for each step, where the two differ."""
        roles, sources = observation["roles"], observation["sources"]
        read, written, variables = observation["cursor"].long().unbind(-1)
        first, length = observation["spans"].long().unbind(-1)
        target = torch.arange(len(roles), device=roles.device) if target is None else target
        inputs = reading.inputs.index_select(0, target)
        lengths = reading.lengths.index_select(0, target)
        last_input = inputs.shape[1] - 1
        before = (read - 1).clamp(min=0)
        at_cursor = target * sources.shape[1] + written.clamp(max=sources.shape[1] - 1)

        is_literal, is_variable = roles == LITERAL, roles >= VARIABLE
        is_open = is_variable.gather(1, before[:, None])[:, 0]
        status = stack(read < lengths[:, 0], is_open, variables / 2, is_literal.sum(-1) / 2)
        beside = torch.stack([read.clamp(max=last_input), before], 1)
        around = inputs.take_along_dim(beside[..., None], 1).flatten(1)
        next_output = reading.outputs.index_select(0, at_cursor)
        summary = self.summarise(join(around, next_output, status))
        keep, start, grow, write, word, value = self.plain(summary).chunk(6, -1)

        # Each variable is judged by its span, the pairs that may be it, and its earlier calls.
        marks = torch.arange(VARIABLE, VARIABLE + first.shape[1], device=roles.device)[:, None]
        calls = sources[:, None] == marks
        coming = reading.out_pairs.index_select(0, at_cursor)
        bounds = torch.stack([first, first + length - 1]).clamp(0, last_input)
        is_as_long = (length[..., None] == lengths[:, None, 1:]).float()
        at_bounds = bounds.add(target[:, None], alpha=last_input + 1)
        ends = reading.in_pairs.index_select(0, at_bounds.flatten()).unflatten(0, bounds.shape)
        evidence = join(*ends, coming[:, None], is_as_long[..., None])
        pairs = largest(self.span_pair(evidence), 2).relu()
        tokens = ((roles[:, None] == marks) / length[..., None].clamp(min=1)) @ inputs
        is_called, called = calls.max(-1)
        repeated = reading.out_runs.index_select(0, at_cursor).gather(1, called) * is_called
        copied = reading.copy_runs.index_select(0, at_cursor).gather(1, first)
        stretch = (calls & ((~calls).cumsum(-1) == called[..., None])).sum(-1)
        history = stack(
            is_called,
            repeated > 0,
            repeated.log1p(),
            repeated >= stretch,
            copied >= length,
            length.log1p(),
        )
        summary = summary[:, None]
        call, copy = self.variable(join(tokens, pairs, history, summary)).unbind(-1)

        regions = stack(is_literal, is_variable)
        covered = (reading.shared.index_select(0, target) @ regions) / regions.sum(1, True).clamp(
            min=1
        )
        others = reading.pairs.index_select(0, target), coming, covered
        call_pair = self.pair(join(*others, lengths[:, 1:, None].log1p(), summary)).squeeze(-1)
        words = word.expand(-1, observation["classes"].shape[1])
        return torch.cat([keep, start, grow, write, call, copy, call_pair, words], 1), value

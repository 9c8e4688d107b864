"""Random rules, and the slow, obvious definitions that the fast code must agree with."""

from itertools import product

from hypothesis import strategies as st

from ggr_gym import Rule
from ggr_gym.rules.symbols import WORD, Call, TokenClass, Variable, substitute
from ggr_gym.transducers import Transducer

LETTERS = ("a", "b")


@st.composite
def rules(draw, tokens=st.sampled_from(LETTERS), max_variables=3):  # noqa: B008
    member = draw(tokens)
    classes = [WORD, TokenClass(f"class-{member.encode().hex()}", (member,))]
    variables = [
        Variable(name, draw(st.sampled_from(classes)), draw(st.sampled_from(["", "+", "+", "*"])))
        for name in "xyz"[: draw(st.integers(0, max_variables))]
    ]
    symbol = st.one_of(tokens, *map(st.just, variables))
    pattern = draw(st.permutations(variables + draw(st.lists(symbol, max_size=2))))
    call = st.lists(symbol, max_size=3).map(lambda argument: Call(tuple(argument)))
    return Rule(tuple(pattern), tuple(draw(st.lists(symbol | call, max_size=3))))


def strings(longest, letters=LETTERS):
    return [string for n in range(longest + 1) for string in product(letters, repeat=n)]


def assignments(rule, longest):
    """Every assignment of total length up to `longest`."""

    def values(variable):
        return [
            string
            for string in strings(longest)
            if variable.shortest <= len(string) <= variable.longest
            and all(token in variable.token_class for token in string)
        ]

    names = [variable.name for variable in rule.variables]
    for chosen in product(*map(values, rule.variables)):
        if sum(map(len, chosen)) <= longest:
            yield dict(zip(names, chosen, strict=True))


def derive(grammar, text, callers=()):
    """Rules in order, earlier variables longest first, and no call longer or in progress."""

    def call(argument):
        if len(argument) > len(text) or argument in (*callers, text):
            return None
        return derive(grammar, argument, (*callers, text))

    for rule in grammar:
        fitting = [a for a in assignments(rule, len(text)) if substitute(rule.pattern, a) == text]
        for assignment in sorted(fitting, key=lambda a: [-len(value) for value in a.values()]):
            if (output := rule.right_side(assignment, call)) is not None:
                return output
    return None


@st.composite
def machines(draw, inputs=st.just(LETTERS), tokens=st.sampled_from("xy"), most=4):  # noqa: B008
    """Deterministic and partial, with string outputs everywhere."""
    states, output = range(draw(st.integers(1, most))), st.lists(tokens, max_size=2).map(tuple)
    arcs = [
        (state, token, draw(output), draw(st.sampled_from(states)))
        for token in draw(inputs)
        for state in states
        if draw(st.integers(0, 3))
    ]
    halting = {state: draw(output) for state in states if draw(st.integers(0, 2))}
    return Transducer(arcs, 0, halting, initial=draw(output))


def outputs(machine, text):
    """Everything that a machine, even a nondeterministic one, can write for an input."""
    found, paths = set(), [(machine.start, 0, machine.initial)]
    for state, read, written in paths:
        if read == len(text) and state in machine.halting:
            found.add(written + machine.halting[state])
        for arc in machine.leaving[state]:
            if arc.input is None or text[read : read + 1] == (arc.input,):
                paths.append((arc.target, read + (arc.input is not None), written + arc.output))
    return found

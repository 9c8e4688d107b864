"""Random rules, and the slow, obvious definitions that the fast code must agree with."""

from itertools import product

from hypothesis import strategies as st

from ggr_gym import Grammar, Rule
from ggr_gym.envs import legacy
from ggr_gym.envs.registry import env_ids, environment
from ggr_gym.envs.rule_writing.spans.actions import END, KEEP, WRITE
from ggr_gym.envs.rule_writing.spans.hints import FITS
from ggr_gym.rules.symbols import MAIN, WORD, Call, TokenClass, Variable, substitute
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


@st.composite
def grammars(draw):
    """Of format 2, with a function F, nested calls and domains."""
    functions, tokens = st.sampled_from([MAIN, "F"]), st.sampled_from(LETTERS)

    def rule(function):
        kinds = st.sampled_from([(WORD, ""), (WORD, "+"), (WORD, "*"), (WORD, "*", "F")])
        variables = [Variable(name, *draw(kinds)) for name in "xy"[: draw(st.integers(0, 2))]]
        symbol = st.one_of(tokens, *map(st.just, variables))
        pattern = draw(st.permutations(variables + draw(st.lists(symbol, max_size=1))))

        def calls(items):
            return st.builds(Call, st.lists(items, max_size=2).map(tuple), functions)

        output = draw(st.lists(symbol | calls(symbol | calls(symbol)), max_size=2))
        return Rule(tuple(pattern), tuple(output), function)

    drawn = [rule(function) for function in [MAIN, "F", *draw(st.lists(functions, max_size=2))]]
    return Grammar([*drawn, Rule.parse("T(a) = b"), Rule.parse("F(b) = a")], format=2)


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


def derive(grammar, text, function=MAIN, callers=()):
    """Rules in order, earlier variables longest first, and no call that is in progress.

    In format 1 a call may not be longer than its caller. A runaway raises OverflowError.
    """
    if grammar.format > 1 and (len(text) > 4 or len(callers) > 8):
        raise OverflowError
    in_progress = (*callers, (function, text))

    def call(name, argument):
        if (grammar.format == 1 and len(argument) > len(text)) or (name, argument) in in_progress:
            return None
        return derive(grammar, argument, name, in_progress)

    for rule in (rule for rule in grammar if rule.function == function):
        fitting = [a for a in assignments(rule, len(text)) if substitute(rule.pattern, a) == text]
        for values in sorted(fitting, key=lambda a: [-len(value) for value in a.values()]):
            output = rule.right_side(values, lambda argument: call(MAIN, argument), call)
            domains = [call(v.domain, values[v.name]) for v in rule.variables if v.domain]
            if output is not None and None not in domains:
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


def memorise(observation, mask):
    verbs, fits = observation["actions"][..., 0], observation["hints"][..., FITS]
    return (mask * (3 * (verbs == KEEP) + 2 * (verbs == WRITE) * fits + (verbs == END))).argmax(1)


DEFAULT_IDS = [each.replace("-Easy", "") for each in env_ids("Easy")]
LEVEL_IDS = env_ids("Easy", "Medium", "Hard")


def pooled(env_id):
    """The arguments for a pool of problems, shown unscaled and with the span actions."""
    return {**environment(legacy.RENAMED[env_id]).arguments, "scaled": False, "forgiving": False}

"""A cascade of laws as a rule file."""

from collections.abc import Iterable, Sequence

from ggr_agents.cascades.laws import EDGE, SAME, Block, Law, Place, Run
from ggr_gym import Grammar, InputError, Rule
from ggr_gym.rules.symbols import Call, Complement, Item, Symbol, TokenClass, Variable, complement
from ggr_gym.text import Tokenization

_HERE = "<here>"  # stands where the walk along a word has come to
_NEXT = Variable("a", repeat="")
_LEFT, _RIGHT, _WHOLE = (Variable(name, repeat="*") for name in "lrx")
_STEPS_OF_A_FUNCTION = 16  # since calls nest only so deep


def require_writable(segments: Iterable[str]) -> None:
    """Refuse a segment that the laws would take for something else."""
    for segment in sorted(segments):
        if segment in (EDGE, SAME, _HERE, ""):
            raise InputError(f"{segment!r} cannot be a segment; write it in another way")


def as_rule_file(blocks: Sequence[Block], tokens: Tokenization, segments: Iterable[str]) -> str:
    """`segments` are those of the inputs. With them, a word that has no spaces can be divided."""
    separator = " " if tokens == "words" else ""
    comments = (
        f"# Step{number}: {law.text(separator)}\n"
        for number, block in enumerate(blocks, 1)
        for law in block
    )
    listed = sorted(segments) if tokens == "words" else ()
    return f"{''.join(comments)}{Grammar(as_rules(blocks), tokens, format=2, segments=listed)}\n"


def as_rules(blocks: Sequence[Block]) -> list[Rule]:
    """Each block is a function that walks along its input, between two marks of the word's edge."""
    names = [f"Step{number}" for number in range(1, len(blocks) + 1)]
    rules = [rule for name, block in zip(names, blocks, strict=True) for rule in _walk(name, block)]
    while len(names) > _STEPS_OF_A_FUNCTION:
        first = names[:_STEPS_OF_A_FUNCTION]
        rules.append(_in_turn(f"UpTo{first[-1]}", first))
        names[:_STEPS_OF_A_FUNCTION] = [rules[-1].function]
    return [_in_turn("T", names), *rules]


def _walk(name: str, block: Block) -> list[Rule]:
    """At each place it asks one function what is inserted, and another what the segment becomes."""
    walk, insert, write = f"{name}Walk", f"{name}Insert", f"{name}Write"
    insertions = [law for law in block if not law.old]

    def step(pattern: tuple[Symbol, ...], *output: Item) -> Rule:
        inserted = (Call(pattern, insert),) if insertions else ()
        return Rule(pattern, (*inserted, *output), walk)

    rules = [Rule((_WHOLE,), (Call((EDGE, _HERE, _WHOLE, EDGE), walk),), name)]
    rules.append(step((_LEFT, _HERE, EDGE)))
    for law in (law for law in block if len(law.old) > 1):
        old, left, right = _symbols_of(law)
        onward = Call((*left, *old, _HERE, *right), walk)
        rules.append(step((*left, _HERE, *old, *right), *law.new, onward))
    written = Call((_NEXT, _LEFT, _HERE, _RIGHT), write)
    onward = Call((_LEFT, _NEXT, _HERE, _RIGHT), walk)
    rules.append(step((_LEFT, _HERE, _NEXT, _RIGHT), written, onward))
    rules += (_answer(law, write) for law in block if len(law.old) == 1)
    rules.append(Rule((_NEXT, _RIGHT), (_NEXT,), write))
    if insertions:
        rules += [*(_answer(law, insert) for law in insertions), Rule((_WHOLE,), (), insert)]
    return rules


def _answer(law: Law, function: str) -> Rule:
    """Its pattern is the segment that it changes, and then the context."""
    old, left, right = _symbols_of(law)
    context = (*left, _HERE, *right) if law.left or law.right else (_RIGHT,)
    return Rule((*old, *context), law.new, function)


def _symbols_of(law: Law) -> tuple[tuple[Symbol, ...], ...]:
    """What it changes, all that stands before that, and all that stands after it."""

    def symbols(places: Sequence[Place], prefix: str, own: Sequence[Symbol]) -> tuple[Symbol, ...]:
        found: list[Symbol] = []
        for number, place in enumerate(places):
            if isinstance(place, Run):
                found.append(Variable(f"{prefix}{number}", _without_edge(place.of), "*"))
            elif isinstance(place, TokenClass):
                found.append(Variable(f"{prefix}{number}", _without_edge(place), ""))
            else:
                found.append(own[0] if place == SAME else place)
        return tuple(found)

    old = symbols(law.old, "a", ())
    left, right = symbols(law.left, "l", old), symbols(law.right, "r", old)
    return (
        old,
        left if EDGE in left else (_LEFT, *left),
        right if EDGE in right else (*right, _RIGHT),
    )


def _without_edge(place: TokenClass) -> TokenClass:
    if isinstance(place, Complement):
        return complement(TokenClass(f"not{place.name}", (*(place.of.members or ()), EDGE)))
    return place


def _in_turn(name: str, steps: Sequence[str]) -> Rule:
    output: Item = _WHOLE
    for step in steps:
        output = Call((output,), step)
    return Rule((_WHOLE,), (output,), name)

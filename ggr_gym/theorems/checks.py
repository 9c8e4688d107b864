"""What versions of E disagree on is settled here, so that all of them give one verdict."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice

from ggr_gym.theorems.library import CONNECTIVES, QUANTIFIERS, Statement, Term

_Use = tuple[str, int]
"""`predicate` or `function`, and a number of arguments."""
_FREE: _Use = ("variable", 0)


def fault_in(statements: Iterable[Statement]) -> str | None:
    """Why these are not first-order formulas over one signature, if they are not."""
    first: dict[str, _Use] = {}
    for statement in statements:
        place = f"{statement.place or 'the library'}, formula {statement.name}"
        for name, use in _uses(statement.formula):
            if use == _FREE:
                return f"{place}: the variable {name} is free; bind it, as in ![{name}]: …"
            if first.setdefault(name, use) != use:
                both = " and ".join(f"a {kind} of {count}" for kind, count in (first[name], use))
                return f"{place}: {name} is {both} arguments; give each a name of its own"
    return None


@lru_cache(maxsize=1 << 16)
def _uses(formula: Term) -> list[tuple[str, _Use]]:
    def walk(node: Term, kind: str, bound: frozenset[str]) -> Iterator[tuple[str, _Use]]:
        if node.head in QUANTIFIERS:
            yield from walk(node.parts[-1], kind, bound | {each.head for each in node.parts[:-1]})
            return
        if node.is_variable:
            if node.head not in bound:
                yield node.head, _FREE
        elif node.head not in CONNECTIVES and node.head != "$distinct":
            yield node.head, (kind, len(node.parts))
        joins_formulas = node.head in CONNECTIVES and node.head not in ("=", "!=")
        for part in node.parts:
            yield from walk(part, "predicate" if joins_formulas else "function", bound)

    return list(dict.fromkeys(walk(formula, "predicate", frozenset())))


def is_numeral(symbol: str) -> bool:
    return symbol.lstrip("+-")[:1].isdigit()


def in_plain_logic(statements: Sequence[Statement]) -> tuple[list[Term], list[Term]]:
    """Their formulas without `$distinct` and quoted objects, and axioms that keep those apart.

    Each object has a number, and a predicate for each binary digit says which digit that has. So n
    objects need n log n literals, and not n² inequalities.
    """
    symbols = dict.fromkeys(symbol for each in statements for symbol in each.symbols)
    distinct = [symbol for symbol in symbols if symbol[0] == '"']
    if distinct:  # a number is no object, but two numerals may be one number
        distinct += islice(filter(is_numeral, symbols), 1)
    objects = {name: Term(f"ggr_object_{n}") for n, name in enumerate(distinct)}

    def plain(node: Term) -> Term:
        if node.head in objects:
            return objects[node.head]
        parts = tuple(map(plain, node.parts))
        if node.head != "$distinct":
            return Term(node.head, parts)
        return Term("&", (Term("$true"), *(Term("!=", two) for two in combinations(parts, 2))))

    axioms = []
    for number, constant in enumerate(objects.values()):
        for digit in range((len(objects) - 1).bit_length()):
            fact = Term(f"ggr_digit_{digit}", (constant,))
            axioms.append(fact if number >> digit & 1 else Term("~", (fact,)))
    formulas = [
        plain(each.formula) if objects or "$distinct" in each.symbols else each.formula
        for each in statements
    ]
    return formulas, axioms

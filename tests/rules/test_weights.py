"""Grammars with weights: their files, and their chart against every derivation written out."""

import math
import pickle
import random
from functools import cache
from itertools import combinations, product

import pytest

from ggr_gym import Grammar, InputError, Rule, Transduction, WorkLimitError, augment, check
from ggr_gym.rules.engine.smoothing import TOP, scores_of
from ggr_gym.rules.symbols import Call, Variable
from ggr_gym.rules.uses.scoring import score
from ggr_gym.rules.uses.support import is_close
from ggr_gym.rules.weights import Slot, Weights, slots_of

BANK = """
1: T(at the $x) = near "(" T($x) ")"
2: T(pay the $x) = pay "(" T($x) ")"
3: T(bank) = lender
4: T(bank) = shore
5: T(shop) = store
weights
top  1=10 2=10
slot 1 $x  4=9 5=1
slot 2 $x  3=8 5=2
"""


def test_the_slot_decides_between_rules_with_one_pattern():
    grammar = Grammar.parse(BANK)
    assert grammar.apply(["at the bank", "pay the bank", "pay the sea"]) == [
        ("near", "(", "shore", ")"),
        ("pay", "(", "lender", ")"),
        None,
    ]
    assert str(grammar.explain("at the bank").parts[0].rule) == "T(bank) = shore"


def test_the_lead_is_that_of_the_manuals_formula():
    seen = [[0, 0.9, 0.1], [0.8, 0, 0.2]]  # lender, shore and store in the two slots
    like = [[0.9 + 0.1 / 3, 0.2 / 3], [0.2 / 3, 0.8 + 0.4 / 3]]

    def step(rows):
        return [
            [sum(like[s][t] * rows[t][r] for t in range(2)) for r in range(3)] for s in range(2)
        ]

    def chance(rule, uses):
        analogy = 0.75 * step(seen)[0][rule] + 0.25 * step(step(seen))[0][rule]
        blind = 0.001 + 0.999 / 11
        guess = (1 - blind) * analogy + blind * (uses + 0.01) / 40.05
        return 10 / 12 * seen[0][rule] + 2 / 12 * guess

    lead = Grammar.parse(BANK).deriver.lead(("at", "the", "bank"))
    assert lead == pytest.approx(math.log(chance(1, 9) / chance(0, 8)), rel=1e-4)


def test_close_outputs_are_doubted_and_a_second_derivation_of_one_output_is_not():
    tied = Grammar.parse("1: T(a) = A\n2: T(a) = B\nweights\ntop 1=60 2=40")
    assert tied("a") == ("A",)
    assert is_close(tied, ("a",), 1)
    twice = Grammar.parse("T($x $y) = T($x) T($y)\nT(a) = A\nweights")
    assert not is_close(twice, ("a",) * 5, 1000)


def random_grammar(rng):
    x, y = Variable("x"), Variable("y")
    rules = [Rule((word,), tuple(rng.choices("AB(", k=rng.randint(0, 2)))) for word in "aabbc"]
    for pattern in (x, y), (x, "c", y), ("a", x), (x, y, "b"):
        output = [Call((each,)) for each in pattern if isinstance(each, Variable)]
        output += rng.choices(["A", "B", "(", output[0]], k=rng.randint(0, 2))
        rng.shuffle(output)
        rules.append(Rule(pattern, tuple(output)))
    slots = [None, *slots_of(rules)]
    fillers = {slot: {n: rng.uniform(1, 9) ** 2 for n in range(len(rules))} for slot in slots}
    return Grammar(rules, weights=Weights(fillers))


def by_brute_force(grammar, text):
    """The best score of each output. With no table of followers, seams score nothing."""
    slots = slots_of(grammar.rules)
    scores = scores_of(grammar.weights, slots, len(grammar)).fillers

    @cache
    def derive(row, phrase):
        best = {}
        for number, rule in enumerate(grammar):
            for cuts in combinations(range(1, len(phrase)), len(rule.pattern) - 1):
                spans = [phrase[a:b] for a, b in zip((0, *cuts), (*cuts, None), strict=True)]
                parts = dict(zip(rule.pattern, spans, strict=True))
                if any(isinstance(symbol, str) and parts[symbol] != (symbol,) for symbol in parts):
                    continue
                rows = [TOP + 1 + slots.index(Slot(number, v.name)) for v in rule.variables]
                options = [
                    derive(r, parts[v]).items() for r, v in zip(rows, rule.variables, strict=True)
                ]
                for chosen in product(*options):
                    values = {v: pair[0] for v, pair in zip(rule.variables, chosen, strict=True)}
                    pieces = [
                        (i,) if isinstance(i, str) else values[i.argument[0]] for i in rule.output
                    ]
                    output = sum(pieces, ())
                    total = scores[row, number] + sum(each for _, each in chosen)
                    best[output] = max(total, best.get(output, -math.inf))
        return best

    return derive(TOP, text)


@pytest.mark.parametrize("seed", range(8))
def test_the_chart_finds_the_two_best_outputs_and_files_keep_them(seed):
    rng = random.Random(seed)
    grammar = random_grammar(rng)
    again = Grammar.parse(str(grammar))
    for _ in range(12):
        text = tuple(rng.choices("abc", k=rng.randint(1, 5)))
        outputs = by_brute_force(grammar, text)
        best, second, *_ = [*sorted(outputs.values(), reverse=True), -math.inf]
        assert outputs[grammar(text)] == pytest.approx(best, abs=1e-4)
        assert grammar.explain(text).output == again(text) == grammar(text)
        if best - second < 3:
            assert grammar.deriver.lead(text) == pytest.approx(best - second, abs=1e-4)


def test_seams_prefer_the_tokens_that_were_seen_together():
    rules = '1: T($x $y) = T($x) "(" T($y) ")"\n2: T(f) = f\n3: T(a) = p\n4: T(a) = q\nweights\n'
    for favoured, other in "pq", "qp":
        tables = f'marks "(" ")"\nafter f  {favoured}=9\nafter g  {other}=9'
        assert Grammar.parse(rules + tables)("f a") == ("f", "(", favoured, ")")


def test_classes_copies_and_rules_of_one_variable():
    grammar = Grammar.parse(
        "1: T($x) = say T($x)\n2: T(call $n:capital+) = ring $n\n3: T(call $n) = none\n"
        "weights\ntop 1=9\nslot 1 $x 2=9 3=1"
    )
    assert grammar("call A B") == ("say", "ring", "A", "B")
    assert grammar("call A b") == ("say", "none")


def test_a_file_is_saved_whole_and_a_rule_can_be_deleted_or_added(tmp_path, capsys):
    grammar = Grammar.parse(BANK)
    grammar.save(tmp_path / "bank.ggr")
    assert Grammar.load(tmp_path / "bank.ggr") == grammar == pickle.loads(pickle.dumps(grammar))
    assert grammar.format == 5
    edited = Grammar.parse(BANK.replace("4: T(bank) = shore", "") + "T(sea) = water")
    assert edited.apply(["at the bank", "at the sea"]) == [
        ("near", "(", "lender", ")"),
        ("near", "(", "water", ")"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1: T(a) = A", "no line says 'weights'"),
        ("1: T(a) = A\n1: T(b) = B\nweights", "line 2, column 1: an earlier rule has this label"),
        ("format 4\nT(a) = A\nweights", "weights need format 5"),
        ("T(a) = A\ntop 1=2", "put a line that says 'weights' above"),
        ("1: T(a) = A\nweights\ntop 1=-2", "line 3, column 7: a weight is a number above 0"),
        ("1: T(a) = A\nweights\ntop 1=nan", "a weight is a number"),
        ("1: T(a) = A\nweights\ntop 1 2", "expected = and a weight"),
        ("1: T(a $x) = T($x)\nweights\nslot 1 $y 1=2", r"has no call T\(\$y\)"),
        ("T($x a) = T(a $x)\nweights", "line 1.*each call holds one variable"),
        ("T($x $x) = T($x)\nweights", "occurs only once"),
        ("T($x:word* a) = $x\nweights", "may be empty"),
        ("T($x a) = Upper($x)\nweights", "T is the only function"),
    ],
)
def test_mistakes_name_the_place_and_the_fix(text, message):
    with pytest.raises(InputError, match=message):
        Grammar.parse(text)


def test_the_work_limits_hold_and_spoil_no_other_input():
    grammar = Grammar.parse("T($x twice) = T($x) T($x)\nT(a) = A\nT($x $y) = T($x)\nweights")
    doubling = Grammar.parse("T($x twice) = T($x) T($x)\nT(a) = A\nweights")
    long, short = grammar.attempt([("a",) * 5000, ("a", "a")])
    assert isinstance(long, WorkLimitError)
    assert short == ("A",)
    assert grammar(("a",) * 150) == ("A",)
    assert len(doubling(("a", *["twice"] * 19))) == 2**19
    with pytest.raises(WorkLimitError, match="passes 1,000,000 tokens"):
        doubling(("a", *["twice"] * 80))


def test_score_check_and_augment_follow_the_best_derivation():
    grammar = Grammar.parse(BANK)
    right = {"at the bank": "near ( shore )", "pay the shop": "pay ( store )"}
    data = Transduction.from_pairs({**right, "pay the bank": "pay ( teller )"})
    (mistake,) = score(grammar, data.pairs).mistakes
    assert str(mistake.rule) == "T(bank) = lender"
    findings = check(grammar, data)
    assert [each.err.instances for each in findings] == [1, 2, 1, 1, 1]
    assert [len(each.counterexamples) for each in findings] == [0, 1, 1, 0, 0]
    assert findings[2].err.value == pytest.approx(math.exp(-3 * (1 + math.log(5))))
    known = Transduction.from_pairs({**right, "pay the bank": "pay ( lender )"})
    assert augment(grammar, known, 5) == {("at", "the", "shop"): ("near", "(", "store", ")")}

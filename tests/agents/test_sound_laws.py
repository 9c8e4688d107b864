import json
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from ggr_agents.cascades.files import as_foma, as_rule_file
from ggr_agents.cascades.laws import EDGE, Law, applied, classes_of
from ggr_agents.discovery.refining import Ledger
from ggr_agents.discovery.selection import Selection
from ggr_agents.discovery.strategies import Trial, from_sound_laws
from ggr_gym import Grammar
from ggr_gym.text import join, split

CASES = Path(__file__).parents[1] / "cases"
needs_foma = pytest.mark.skipif(not shutil.which("foma"), reason="needs foma")
ALPHABETS = [
    ["a", "i", "k", "t"],
    ["ɔ̃", "ɔ", "aː", "a", "t͡ʃ", "t", "ʃ", "tʰ"],
    ["a", "0", "?", "%", '"', "$", "(", "#", "V", ";", "\\", "_"],
]


def random_laws(rng, segments, count):
    places = [*segments, *classes_of(segments, {"own": segments[:2]})]

    def some(choices, least, most):
        return tuple(rng.choices(choices, k=rng.randint(least, most)))

    laws = []
    for _ in range(count):
        left = (EDGE,) * (rng.random() < 0.2) + some(places, 0, 1)
        right = some(places, 0, 2) + (EDGE,) * (rng.random() < 0.2)
        old = some(places, not (left or right), 2)
        laws.append(Law(old, some(segments, not old, 2), left, right))
    return laws, [some(segments, 1, 7) for _ in range(60)]


def test_a_law_does_what_a_regular_expression_does():
    def expression(places, edge):
        classes = {"V": "[ai]", "C": "[kt]", "own": "[ai]"}
        return "".join(edge if p == EDGE else classes.get(getattr(p, "name", p), p) for p in places)

    laws, words = random_laws(random.Random(0), ALPHABETS[0], 200)
    for law in laws:
        left, old, right = (
            expression(law.left, "^"),
            expression(law.old, ""),
            expression(law.right, "$"),
        )
        pattern = re.compile(f"(?<={left}){old}(?={right})")
        assert ["".join(law(w)) for w in words] == [
            pattern.sub("".join(law.new), "".join(w)) for w in words
        ]


@pytest.mark.parametrize("segments", ALPHABETS)
@pytest.mark.parametrize("count", [0, 1, 3, 6, 20])
def test_the_rule_file_applies_the_laws(segments, count):
    laws, words = random_laws(random.Random(count), segments, count)
    grammar = Grammar.parse(as_rule_file(laws, "segments"))
    assert [grammar("".join(word)) for word in words] == [applied(laws, word) for word in words]


def by_foma(script, words):
    net = script.with_suffix(".bin")
    subprocess.run(["foma", "-q", "-l", script, "-e", f"save stack {net}", "-s"], check=True)
    command = ["flookup", "-i", "-x", "-w", "", net]
    printed = subprocess.check_output(command, input="\n".join(words) + "\n", encoding="utf-8")
    return printed.split("\n")[:-1]


@needs_foma
@pytest.mark.parametrize(
    ("segments", "tokens"),
    [*((each, "segments") for each in ALPHABETS), (["tʃ", "t", "ʃ", "a", "aa", "ŋg"], "words")],
)
@pytest.mark.parametrize("seed", range(8))
def test_foma_applies_the_laws(segments, tokens, seed, write):
    laws, words = random_laws(random.Random(seed), segments, seed % 4)
    script = write("laws.foma", as_foma(laws, segments, tokens == "words"))
    expected = [join(applied(laws, word), tokens) for word in words]
    assert by_foma(script, [join(word, tokens) for word in words]) == expected


@needs_foma
def test_foma_gives_the_pairs_with_combining_marks(ggr, tmp_path):
    file = CASES / "cascades/marks.tsv"
    assert "fit 6 of 6" in ggr("cascade", file, "--out", "m.foma").out
    inputs, outputs = zip(
        *(line.split("\t") for line in file.read_text().splitlines()), strict=True
    )
    assert by_foma(tmp_path / "m.foma", inputs) == list(outputs)


def test_a_letter_and_its_marks_are_one_segment():
    assert split("ˈt͡ʃʰaː ɔ̃", "segments") == ("ˈ", "t͡ʃʰ", "aː", " ", "ɔ̃")


def laws_of(ggr, file, *options):
    return [each["law"] for each in ggr("cascade", file, *options, "--json").json["laws"]]


def test_the_loss_of_a_final_sound_is_one_rule(ggr):
    file, test = CASES / "cascades/edge.tsv", CASES / "cascades/edge-test.tsv"
    found = ggr("cascade", file, "--test", test, "--out", "e.ggr", "--json").json
    assert [(each["law"], each["mends"], each["harms"]) for each in found["laws"]] == [
        ("m → ∅ / _ #", 8, 0)
    ]
    assert found["test_accuracy"] == ggr("score", "e.ggr", test, "--json").json["accuracy"] == 1


def lexicon(write, change, irregular=""):
    rng = random.Random(0)
    words = ["".join(rng.choice(s) for s in ["ktpmn", "aieu"] * 2 + ["ktpmn"]) for _ in range(80)]
    return write("words.tsv", "".join(f"{word}\t{change(word)}\n" for word in words) + irregular)


def test_a_later_law_goes_before_the_one_that_would_feed_it(ggr, write):
    file = lexicon(write, lambda word: word.replace("k", "ʔ").replace("t", "k"))
    assert laws_of(ggr, file) == ["k → ʔ", "t → k"]


def test_classes_are_known_or_given_and_an_irregular_word_stays_one(ggr, write):
    file = lexicon(write, lambda word: word[:-1], irregular="mamam\tpapa\n")
    found = ggr("cascade", file, "--json").json
    assert (found["rules"], len(found["unfitted"])) == ([["C", "", "", "#"]], 1)
    file = lexicon(write, lambda word: re.sub("k(?=[ie])", "s", word))
    assert laws_of(ggr, file, "--class", "front=ie") == ["k → s / _ [front]"]


def test_segments_of_several_letters_stay_whole(ggr, write):
    assert laws_of(ggr, CASES / "cascades/segments.jsonl") == ["k → tʃ"]
    spaced = write("s.tsv", "t a\td a\nts a\tts a\na t\ta d\na ts\ta ts\n")
    assert laws_of(ggr, spaced) == ["t → d"]


def test_an_inflection_tables_rules_score_as_printed(ggr):
    file = CASES / "cascades/inflection.tsv"
    assert "fit 3 of 3" in ggr("cascade", file, "--out", "i.ggr").out
    assert ggr("score", "i.ggr", file, "--json").json["accuracy"] == 1


@pytest.mark.parametrize(
    "header",
    ["latin\tspanish", "before\tafter", "raw\tclean", "input_text\ttarget_text", "Proto\tModern"],
)
def test_a_header_is_not_learned(ggr, write, header):
    body = (CASES / "cascades/header.tsv").read_text().partition("\n")[2]
    found = ggr("cascade", write("h.tsv", f"{header}\n{body}"), "--json").json
    assert (found["rules"], found["pairs"]) == ([["p", "f"]], 5)


@pytest.mark.parametrize("arrow", ["=>", "->", ">", "→"])
def test_pairs_may_be_written_with_arrows(ggr, write, arrow):
    text = (CASES / "cascades/arrows.txt").read_text().replace("=>", arrow)
    assert laws_of(ggr, write("a.txt", text)) == ["p → f"]


def test_discover_can_start_from_the_laws(ggr, write):
    rng = random.Random(0)
    words = {"".join(rng.choices("ptkaiu", k=rng.randint(3, 7))) for _ in range(90)}
    pairs = {word: word.replace("ti", "si").replace("i", "e") for word in sorted(words)}
    selection = Selection([(tuple(a), tuple(b)) for a, b in pairs.items()], 1, Grammar([]))
    from_sound_laws(Trial(selection, Ledger(None, 999), rng))
    found = Grammar(selection.best.rules, "characters", format=2)
    assert "".join(found("tatipi")) == "tasepe"


def test_a_line_break_in_a_segment_stays_text_in_a_rule_file(ggr):
    pairs = Path(__file__).parents[1] / "cases/cascades/line-break.jsonl"
    assert ggr("cascade", pairs, "--out", "laws.ggr", "--json").json["unfitted"] == []
    assert ggr("score", "laws.ggr", pairs, "--json").json["accuracy"] == 1


@pytest.mark.parametrize(
    ("segment", "out"),
    [(each, "l.foma") for each in (".#.", "@0@", "@P.a.b@", "a\nb", "a b")] + [("<edge>", "l.ggr")],
)
def test_a_segment_that_would_not_stay_text_is_refused(ggr, write, segment, out):
    pairs = [{"input": [a, "k", b], "output": [a, segment, b]} for a in "ptm" for b in "aiu"]
    file = write("pairs.jsonl", "\n".join(map(json.dumps, pairs)))
    assert repr(segment) in ggr("cascade", file, "--out", out).refusal
    assert not Path(out).exists()

"""Discovery on data of other shapes, and what it tells its user."""

import random
import runpy
from pathlib import Path

import pytest

from ggr_agents.cascades.alignment import align
from ggr_agents.discovery import discover, settings, strategies
from ggr_agents.discovery.phrases.lexicon import infer_lexicon
from ggr_agents.discovery.phrases.solving import solved_phrases
from ggr_gym import Grammar, Transduction

ROOT = Path(__file__).parents[2]
NEW = runpy.run_path(str(ROOT / "benchmarks" / "new_tasks.py"))


def table(pairs):
    return "".join(f"{text}\t{output}\n" for text, output in pairs)


@pytest.mark.slow
@pytest.mark.parametrize("name", NEW["TASKS"])
def test_a_task_of_another_shape(name):
    pairs, tokens = NEW["drawn"](name), NEW["TASKS"][name][1]
    train, test = (Transduction.from_pairs(p, tokens=tokens) for p in (pairs[:500], pairs[500:]))
    found = discover(train)
    saved = Grammar.parse(str(found.grammar))
    assert min(saved.accuracy(test.pairs), found.estimated_accuracy + 0.02) >= 0.97
    assert found.compression < 0.1


@pytest.mark.parametrize(
    ("train", "test", "tokens", "floor"),
    [
        ("everyday/date-to-words_train.tsv", "everyday/date-to-words_test.tsv", "characters", 1),
        ("everyday/active-to-passive_train.tsv", "everyday/active-to-passive_test.tsv", "words", 1),
        pytest.param(
            "g2p/ice_train.tsv",
            "g2p/ice_dev.tsv",
            "characters:words",
            0.65,
            marks=pytest.mark.slowest,
        ),
        ("scan/tasks_train_mcd2.txt", "scan/tasks_test_mcd2.txt", "words", 1),
        pytest.param("cogs/train.tsv", "cogs/gen.tsv", "words", 0.9, marks=pytest.mark.slowest),
    ],
)
def test_published_data(ggr, public_data, train, test, tokens, floor):
    files = public_data(train), "--test", public_data(test)
    assert ggr("discover", *files, "--tokens", tokens, "--json").json["test_accuracy"] >= floor


def test_a_lexicon_comes_from_what_occurs_together():
    rng, words = random.Random(0), {"one": "A", "two": "B B", "ten": "C", "same": "same"}
    texts = [(*rng.sample(list(words), 2), "filler") for _ in range(200)]
    pairs = [(text, (*" ".join(map(words.get, text[1::-1])).split(), "END")) for text in texts]
    assert infer_lexicon(pairs) == {(word,): tuple(o.split()) for word, o in words.items()}


def test_alignment_recovers_what_each_token_writes():
    rng, writes = random.Random(0), {"a": ("X",), "b": (), "c": ("Y", "Z"), "d": ("X",)}
    texts = [tuple(rng.choices("abcd", k=5)) for _ in range(100)]
    aligned = align([(text, sum(map(writes.get, text), ())) for text in texts], lambda: None, 4, 0)
    assert [each.written[:-1] for each in aligned] == [list(map(writes.get, t)) for t in texts]


def test_an_unseen_phrase_is_solved_for():
    rules = Grammar.parse("T($x twice) = T($x) T($x)").rules
    assert [*solved_phrases((("hop", "up", "twice"), ("U", "H") * 2), rules)] == [
        (("hop", "up"), ("U", "H"))
    ]


def test_one_example_gives_the_general_rule():
    pairs = {"walk": "W", "jump": "J", "walk twice": "W W"}
    assert discover(Transduction.from_pairs(pairs)).grammar("jump twice twice") == ("J",) * 4


def test_memorising_is_told_apart_from_learning(ggr, write):
    rng = random.Random(0)
    pairs = {f"w{n}x": " ".join(rng.choices("abcdef", k=4)) for n in range(80)}
    said = ggr("discover", write("words.tsv", table(pairs.items())))
    assert "training accuracy 100.00% on 80 pairs" in said.out
    assert "on new inputs, expect 0.0% (0 of 8;" in said.out
    assert "mostly memorises" in said.err
    assert "try --tokens characters:words" in said.err


def test_given_rules_and_classes_are_extended_and_repaired(ggr, write):
    start = "class verb = walk\nT($x twice) = T($x)\nT(never $v:verb) = NO T($v)\nT(sleep) = S\n"
    verbs = {"walk": "W", "run": "R", "hop": "H"}
    pairs = [*verbs.items(), *((f"{v} twice", f"{o} {o}") for v, o in verbs.items())]
    pairs += [(f"never {verb}", f"NO {output}") for verb, output in verbs.items()]
    files = write("pairs.tsv", table(pairs)), "--start", write("start.ggr", start)
    found = Grammar.parse(ggr("discover", *files).out)
    assert found.apply(["sleep twice", "never hop"]) == [("S", "S"), ("NO", "H")]
    assert "T($x twice) = T($x)" not in map(str, found)


def test_ctrl_c_saves_the_best_grammar_so_far(ggr, write, monkeypatch, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(strategies.contexts, "alignments", interrupt)
    monkeypatch.setattr(settings, "SOLVED", 0)
    said = ggr("discover", "scan-length", "--out", "found.ggr")
    assert (said.code, "it was interrupted" in said.out) == (130, True)
    assert Grammar.load(tmp_path / "found.ggr")("jump twice") == ("I_JUMP", "I_JUMP")


def test_an_inflection_table_gets_a_token_for_each_tag(ggr, write):
    rows = [(v, f"{v}ed", "V;PST") for v in ("walk", "jump", "look", "kick", "pull")]
    ggr(
        "discover", write("verbs", "".join("\t".join(row) + "\n" for row in rows)), "--out", "v.ggr"
    )
    assert ggr("apply", "v.ggr", write("new", "talk\tV;PST\n")).out == "talked\n"
    assert "tokens tagged:characters" in Path("v.ggr").read_text()

import json
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from ggr_agents.cascades import foma
from ggr_agents.cascades.files import as_rule_file
from ggr_agents.cascades.foma import as_foma
from ggr_agents.cascades.laws import EDGE, SAME, Law, Run, applied
from ggr_agents.cascades.sounds import classes_of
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
    vowel, consonant, own, *_ = classes_of(segments, {"own": segments[:2]})
    places = [*segments, vowel, consonant, own]

    def some(choices, least, most):
        return tuple(rng.choices(choices, k=rng.randint(least, most)))

    def side(old):
        """From the inside outward."""
        if len(old) == 1 and rng.random() < 0.1:
            return (SAME,)
        far = (Run(consonant), rng.choice([vowel, EDGE])) * (rng.random() < 0.2)
        return some(places, 0, 1) + (far or (EDGE,) * (rng.random() < 0.2))

    laws = []
    while len(laws) < count:
        old = some(places, 0, 2)
        law = Law(old, some(segments, not old, 2), side(old)[::-1], side(old))
        if old or law.left or law.right:
            laws.append(law)
    return laws, [some(segments, 1, 7) for _ in range(60)]


def random_blocks(rng, segments, count, size):
    laws, words = random_laws(rng, segments, count * size)
    blocks = (laws[start::count] for start in range(count))
    return [tuple(sorted(each, key=lambda law: len(law.old) < 2)) for each in blocks], words


def test_a_law_does_what_a_regular_expression_does():
    def expression(places, edge):
        classes = {"V": "[ai]", "C": "[kt]", "own": "[ai]", EDGE: edge}
        return "".join(classes.get(getattr(p, "name", p), p) for p in places)

    laws, words = random_laws(random.Random(0), ALPHABETS[0], 300)
    for law in laws:
        if any(place == SAME or isinstance(place, Run) for place in law.left + law.right):
            continue
        left, old, right = map(expression, (law.left, law.old, law.right), ["^", "", "$"])
        pattern = re.compile(f"(?<={left}){old}(?={right})")
        assert ["".join(each) for each in applied([(law,)], words)] == [
            pattern.sub("".join(law.new), "".join(word)) for word in words
        ]


def test_the_laws_of_a_block_read_the_word_as_it_was_and_the_first_one_wins():
    vowel, consonant, *_ = classes_of("aikt", {})
    block = (
        Law(("t",), ("s",), right=("i",)),
        Law((consonant,), (), right=(SAME,)),
        Law(("t",), ("k",)),
        Law(("i",), ("e",), right=(Run(consonant), vowel)),
        Law((), ("h",), (vowel,), (EDGE,)),
    )
    assert applied([block], [tuple("tikkat"), tuple("atti")]) == [tuple("sekak"), tuple("asih")]


@pytest.mark.parametrize("segments", ALPHABETS)
@pytest.mark.parametrize(("count", "size"), [(0, 1), (1, 1), (3, 1), (20, 1), (1, 12), (3, 5)])
def test_the_rule_file_applies_the_laws(segments, count, size):
    blocks, words = random_blocks(random.Random(count), segments, count, size)
    grammar = Grammar.parse(as_rule_file(blocks, "sounds", segments))
    assert grammar.apply(words) == applied(blocks, words)


def by_foma(script, words):
    net = script.with_suffix(".bin")
    subprocess.run(
        ["foma", "-q", "-l", script, "-e", f"save stack {net}", "-s"], check=True, timeout=60
    )
    command = ["flookup", "-i", "-x", "-w", "", net]
    printed = subprocess.check_output(command, input="\n".join(words) + "\n", encoding="utf-8")
    return printed.split("\n")[:-1]


@needs_foma
@pytest.mark.parametrize(
    ("segments", "tokens"),
    [*((each, "segments") for each in ALPHABETS), (["tʃ", "t", "ʃ", "a", "aa", "ŋg"], "words")],
)
@pytest.mark.parametrize("seed", range(16))
def test_foma_applies_the_laws(segments, tokens, seed, write, monkeypatch):
    monkeypatch.setattr(
        foma, "_STEPS_OF_ONE_NET", 5
    )  # random laws compose far worse than real ones
    blocks, words = random_blocks(random.Random(seed), segments, seed % 3, 1 + seed // 4 * 2)
    script = write("laws.foma", as_foma(blocks, segments, tokens == "words"))
    expected = [join(each, tokens) for each in applied(blocks, words)]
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


@pytest.mark.parametrize(
    "sounds", ["ⁿd a ᵐb a", "a ᵑɡ aː", "ˀa ʰt a", "tʰ r a", "dⁿ a", "t aⁿ", "a ⁿdʷ"]
)
def test_a_mark_that_is_sounded_before_a_letter_belongs_to_it(sounds):
    assert split(sounds.replace(" ", ""), "sounds") == tuple(sounds.split())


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


def test_one_law_does_not_feed_another_of_its_block(ggr, write):
    file = lexicon(write, lambda word: word.replace("k", "ʔ").replace("t", "k"))
    assert laws_of(ggr, file) == ["k → ʔ", "t → k"]


def test_classes_are_known_or_given_and_an_irregular_word_stays_one(ggr, write):
    file = lexicon(write, lambda word: word[:-1], irregular="mamam\tpapa\n")
    found = ggr("cascade", file, "--json").json
    assert (found["rules"], len(found["unfitted"])) == ([["C", "", "", "#"]], 1)
    file = lexicon(write, lambda word: re.sub("k(?=[ie])", "s", word))
    assert laws_of(ggr, file) == ["k → s / _ [front]"]
    file = lexicon(write, lambda word: re.sub("k(?=[ae])", "s", word))
    assert laws_of(ggr, file, "--class", "open=ae") == ["k → s / _ [open]"]


@pytest.mark.parametrize(
    ("pattern", "new", "laws"),
    [
        ("^(?=[ptk])", "e", ["∅ → e / # _ [stop]"]),
        ("a(?=[^aieu]*$)", "o", ["a → o / _ C₀#"]),
        ("ka", "o", ["ka → o"]),
    ],
)
def test_laws_are_written_as_a_linguist_would(ggr, write, pattern, new, laws):
    found = laws_of(ggr, lexicon(write, lambda word: re.sub(pattern, new, word)))
    assert found == laws


def test_marked_stress_is_a_context(ggr, write):
    rng = random.Random(0)
    lines = []
    for _ in range(60):
        syllables = [rng.choice(["k", "t", "pr", "m"]) + rng.choice("aei") for _ in range(3)]
        stressed = rng.randrange(3)
        syllables[stressed] = "ˈ" + syllables[stressed]
        changed = [each.replace("e", "je") if "ˈ" in each else each for each in syllables]
        lines.append(f"{''.join(syllables)}\t{''.join(changed)}\n")
    assert laws_of(ggr, write("s.tsv", "".join(lines))) == ["e → je / ˈC₀ _"]


@pytest.mark.parametrize(
    ("name", "some"),
    [
        ("vowels", ["V → ∅ / _ #", "eː → e"]),
        ("prenasal", ["ⁿd → n"]),
        ("geminates", ["C₁ → ∅ / _ C₁"]),
    ],
)
def test_regular_changes_are_learned_whole(ggr, name, some):
    file, test = CASES / f"cascades/{name}.tsv", CASES / f"cascades/{name}-test.tsv"
    found = ggr("cascade", file, "--test", test, "--out", "laws.ggr", "--json").json
    assert {each["law"] for each in found["laws"]} >= set(some)
    assert found["test_accuracy"] == ggr("score", "laws.ggr", test, "--json").json["accuracy"] == 1


def test_laws_from_spaced_segments_apply_to_words_without_spaces(ggr, write):
    ggr("cascade", CASES / "cascades/spaced.tsv", "--out", "s.ggr")
    assert ggr("apply", "s.ggr", CASES / "cascades/spaced-new.txt").out == "fifa\nlafo\n"
    ggr("cascade", write("t.tsv", "t a\td a\nts a\tts a\na t\ta d\na ts\ta ts\n"), "--out", "t.ggr")
    assert ggr("apply", "t.ggr", write("new.txt", "tatsa\nt a t s\n")).out == "datsa\nd a d s\n"


def test_a_word_list_is_joined_by_cognate_set(ggr, write):
    forms = CASES / "cascades/forms.csv"
    assert "Daughter, Other, Proto" in ggr("cascade", forms).refusal
    assert "no language 'Son'" in ggr("cascade", forms, "--languages", "Proto", "Son").refusal
    assert laws_of(ggr, forms, "--languages", "proto", "Daughter") == ["p → f"]
    rows = [line.split(",") for line in forms.read_text().splitlines()[1:]]
    lingpy = "# A word list\n@author: nobody\nID\tDOCULECT\tCONCEPT\tIPA\tCOGID\n#\n"
    lingpy += "".join("\t".join([*row[:4], row[5]]) + "\n" for row in rows)
    lingpy += "99\tDaughter\tstone\tzizi\t77\n"
    found = ggr(
        "cascade", write("w.tsv", lingpy), "--languages", "Proto", "Daughter", "--json"
    ).json
    assert (found["rules"], found["pairs"], found["unfitted"]) == ([["p", "f"]], 6, [])


def test_a_cldf_data_set_may_keep_its_cognates_and_names_in_other_files(ggr, write):
    rows = [line.split(",") for line in (CASES / "cascades/forms.csv").read_text().splitlines()]
    forms = write(
        "forms.csv",
        "".join(",".join([*row[:2], "x", *row[3:5]]) + "\n" for row in rows).replace(
            ",x,", ",Parameter_ID,", 1
        ),
    )
    write("cognates.csv", "Form_ID,Cognateset_ID\n" + "".join(f"{r[0]},{r[5]}\n" for r in rows[1:]))
    write("languages.csv", "ID,Name\nProto,Old Speech\n")
    assert laws_of(ggr, forms, "--languages", "Old Speech", "Daughter") == ["p → f"]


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

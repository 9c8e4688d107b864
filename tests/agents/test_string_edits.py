"""Edits from five examples. The sixth and seventh of each are the test."""

import random
import re
from pathlib import Path

import pytest

from ggr_agents.discovery import discover
from ggr_gym import Grammar, Transduction

NAMES = [
    "Ada Lovelace",
    "Kurt Gödel",
    "Emmy Noether",
    "Al Khwarizmi",
    "Sophie Germain",
    "Évariste Galois",
    "Jo Li",
]
PHONES = [
    "+106 769-858-438",
    "+83 973-757-831",
    "+62 647-787-775",
    "+172 027-507-632",
    "+7 001-050-856",
    "+95 310-537-401",
    "+6 775-969-238",
]
PLACES = [
    "Lund, Skåne, Sweden",
    "New York, NY, USA",
    "Porto, Norte, Portugal",
    "San Luis Potosí, SLP, Mexico",
    "Cape Town, Western Cape, South Africa",
    "Oulu, North Ostrobothnia, Finland",
    "Rio de Janeiro, RJ, Brazil",
]
CODES = ["Ducati100", "Honda125", "Vespa50", "BMW1200", "Aprilia7", "KTM390", "Zero9000"]
PATHS = [
    "/usr/lib/a.tar.gz",
    "/home/me/notes.txt",
    "/x/y/z/report.final.pdf",
    "/tmp/b.c",
    "/srv/www/site/index.html",
    "/etc/ssh/sshd.conf",
    "/a/b/c/d/e.f.json",
]
PHRASES = [
    "a quick fox",
    "the cat sat on the mat",
    "go home",
    "one two three four",
    "we are all here now",
    "keep calm and carry on my friend",
    "ok then",
]
MIXED = ["12 kg", "7", "350 g", "41", "9 tonnes", "1000", "5 mg"]
AMOUNTS = ["1234", "56", "7654321", "100000", "98765", "1000000000", "123"]
MENTIONS = [
    "ask al@x.org now",
    "bo@mail.net",
    "write to cy@uni.edu",
    "di@b.fr is away all week",
    "or else try ed@shop.com on Monday",
    "see flo@q.io",
    "gus@home.se left",
]
EDITS = {
    "first name": (NAMES, lambda s: s.split()[0]),
    "title": (NAMES, lambda s: f"Dr. {s.split()[1]}"),
    "initial": (NAMES, lambda s: f"{s[0]}. {s.split()[1]}"),
    "last and initial": (NAMES, lambda s: f"{s.split()[1]}, {s[0]}."),
    "address": (NAMES, lambda s: f"{s.replace(' ', '.').lower()}@example.org"),
    "shout": (NAMES, str.upper),
    "all but the last two": (NAMES, lambda s: s[:-2]),
    "country code": (PHONES, lambda s: s.split()[0][1:]),
    "middle group": (PHONES, lambda s: s.split("-")[1]),
    "area": (PHONES, lambda s: s.split()[1][:3]),
    "dots": (PHONES, lambda s: s[1:].replace(" ", ".").replace("-", ".")),
    "bracketed": (PHONES, lambda s: re.sub(r" (\d+)-", r" (\1) ", s)),
    "city": (PLACES, lambda s: s.split(", ")[0]),
    "region": (PLACES, lambda s: s.split(", ")[1]),
    "country first": (PLACES, lambda s: f"{s.split(', ')[2]}: {s.split(', ')[0]}"),
    "brand": (CODES, lambda s: s.rstrip("0123456789")),
    "spaced": (CODES, lambda s: re.sub(r"(\d+)", r" \1", s)),
    "extension": (PATHS, lambda s: s.rpartition(".")[2]),
    "folder": (PATHS, lambda s: s.rpartition("/")[0]),
    "top folder": (PATHS, lambda s: s.split("/")[1]),
    "stem": (PATHS, lambda s: s.rpartition("/")[2].partition(".")[0]),
    "slug": (PHRASES, lambda s: s.replace(" ", "-")),
    "acronym": (PHRASES, lambda s: "".join(word[0] for word in s.split()).upper()),
    "second word": (PHRASES, lambda s: s.split()[1]),
    "without the first word": (PHRASES, lambda s: s.partition(" ")[2]),
    "sentence": (PHRASES, lambda s: f"{s.capitalize()}."),
    "number": (MIXED, lambda s: s.split()[0]),
    "default unit": (MIXED, lambda s: s if " " in s else f"{s} pieces"),
    "has a unit": (MIXED, lambda s: "yes" if " " in s else "no"),
    "padded": (AMOUNTS, lambda s: s.zfill(12)),
    "camel case": (PHRASES, lambda s: re.sub(r" (.)", lambda found: found[1].upper(), s)),
    "the word with a sign": (MENTIONS, lambda s: re.search(r"\S*@\S*", s)[0]),
    "thousands": (AMOUNTS, lambda s: f"{int(s):,}"),
}


def learned(inputs, edit):
    return discover(Transduction.from_pairs({s: edit(s) for s in inputs}, tokens="characters"))


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_one_or_two_rules_that_hold_on_new_inputs(name):
    inputs, edit = EDITS[name]
    found = learned(inputs[:5], edit)
    grammar = Grammar.parse(str(found.grammar))
    assert len(grammar) <= 2, grammar
    assert ["".join(grammar(s) or ()) for s in inputs] == list(map(edit, inputs)), str(grammar)


def test_spaces_are_tidied_at_both_ends_and_between_words():
    def tidy(text):
        return " ".join(text.split())

    inputs = ["  a  quick fox", "the   cat sat ", " go home  ", "one two    three", "  we  are  "]
    assert "".join(learned(inputs, tidy).grammar("   keep  calm and   go ")) == "keep calm and go"


def test_an_input_may_have_a_thousand_characters():
    rng = random.Random(0)

    def line():
        words = ["".join(rng.choices("abcdefg", k=rng.randint(2, 8))) for _ in range(105)]
        return f"{' '.join(words[:50])} <{rng.randrange(10**6)}> {' '.join(words[50:])}"

    def edit(text):
        return text.partition("<")[2].partition(">")[0]

    grammar = learned([line() for _ in range(5)], edit).grammar
    assert "".join(grammar(text := line())) == edit(text)


def test_with_few_pairs_one_is_left_out_at_a_time():
    found = learned(NAMES[:3], lambda s: s.split()[1])
    assert found.estimated_on > 0
    assert (found.estimated_accuracy, found.is_memorised) == (1, False)


def test_an_edit_that_no_rule_explains_is_called_memorised():
    found = learned(NAMES[:5], lambda s: str(sum(map(ord, s))))
    assert found.is_memorised
    assert not found.estimated_accuracy


@pytest.mark.parametrize("name", ["accents", "months"])
def test_an_edit_may_need_what_no_few_pairs_could_teach(ggr, name):
    file, test = (
        Path(__file__).parents[1] / f"cases/edits/{name}{end}.tsv" for end in ("", "-test")
    )
    ggr("discover", file, "--tokens", "characters", "--out", "edit.ggr")
    assert ggr("score", "edit.ggr", test, "--json").json["accuracy"] == 1


def test_a_short_name_of_a_month_is_known_and_a_longer_word_is_none():
    pairs = {"3 Jan 2020": "2020/01/03", "15 MAR 1999": "1999/03/15", "7 Oct 2004": "2004/10/07"}
    pairs |= {"21 Dec 2011": "2011/12/21", "9 June 1987": "1987/06/09"}
    grammar = discover(Transduction.from_pairs(pairs, tokens="characters")).grammar
    assert "".join(grammar("4 Sept 2031")) == "2031/09/04"
    assert "".join(grammar.call("Months", "Mark, May")) == "Mark, 05"

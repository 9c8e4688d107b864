"""Spreadsheet edits, several input columns, and the rows that the examples leave open."""

import warnings
from pathlib import Path

import pandas as pd
import pytest

from ggr_agents.discovery import RuleLearner
from ggr_gym import InputError, Transduction

EDITS = Path(__file__).parents[1] / "cases/edits"
NAMES = ["Ada Lovelace", "Kurt Gödel", "Emmy Noether", "Jo Li"]


def columns(file):
    pairs = Transduction.from_file(EDITS / file, tokens="characters").pairs
    return [["".join(each) for each in side] for side in (pairs, pairs.values())]


@pytest.mark.parametrize("name", ["pad", "title"])
def test_the_cases_of_padding_and_title_case(name):
    assert RuleLearner().fit(*columns(f"{name}.tsv")).score(*columns(f"{name}-test.tsv")) == 1


def phone(text):
    digits = "".join(filter(str.isdecimal, text))
    return f"({digits[:3]}) {digits[3:6]}-{digits[6:]}"


@pytest.mark.parametrize(
    ("edit", "inputs"),
    [
        (str.title, ["ANNA MARIA LEE", "bo o'neil", "CY van dorn-ek", "dee", "eLi sT. jOHN ray"]),
        (
            lambda text: f"#{int(text.split()[1]):04}",
            ["item 7", "box 152", "crate 48", "bag 9031", "tin 66", "jar 5"],
        ),
        (
            lambda text: "/".join(str(int(each)) for each in reversed(text.split("-"))),
            ["2019-03-14", "2020-11-02", "2018-07-04", "2021-12-25", "2001-10-09", "1999-01-30"],
        ),
        (phone, ["415.867.5309", "2125550142", "(646) 318 2290", "907-44-12-876", "33 1202 4871"]),
    ],
)
def test_a_clean_up_comes_before_an_edit(edit, inputs):
    *shown, new = inputs
    assert RuleLearner().fit(shown, list(map(edit, shown))).score([new], [edit(new)]) == 1


def test_a_table_of_inputs():
    table = pd.DataFrame(
        [("Ada", "Lovelace"), ("Mary Ann", "Evans"), ("John", "von Neumann"), ("Al", "de la Rue")],
        columns=["first", "last"],
    )
    wanted = table["last"] + ", " + table["first"]
    learner = RuleLearner().fit(table[:3], wanted[:3])
    assert learner.predict(table[3:]) == ["de la Rue, Al"]
    with pytest.raises(InputError, match="as many columns as it had in `fit`: 2"):
        learner.predict(table["first"])


def test_several_columns_of_a_file(ggr, write):
    rows = "Ada,1815,Lovelace,LOVELACE Ada\nMary Ann,1819,Evans,EVANS Mary Ann\n"
    write("people.csv", f"first,born,last,output\n{rows}Jo,1903,von Li,VON LI Jo\n")
    write("new.csv", "Al,1900,de la Rue\n")
    ggr("discover", "people.csv", "--columns", "1+3", 4, "--tokens", "characters", "--out", "p.ggr")
    assert ggr("apply", "p.ggr", "new.csv", "--columns", "1+3", 4).out == "DE LA RUE Al\n"
    assert "write 1+2" in ggr("discover", "people.csv", "--columns", "1,3", 4).err


def test_the_row_that_settles_a_dispute_is_named():
    new = ["Max Born", None, "Mary Ann Evans"]
    learner = RuleLearner().fit(NAMES, [name.split()[-1] for name in NAMES])
    with pytest.warns(UserWarning, match=r"1 of 3 rows; label row 2 next.*'Ann Evans'"):
        learner.predict(new)
    assert learner.set_params(min_support=1).predict(new) == ["Born", None, None]
    shown = [*NAMES, new[2], "Jan de la Rue"]
    learner = RuleLearner().fit(shown, [name.split()[-1] for name in shown])
    with warnings.catch_warnings(action="error"):
        assert learner.predict(["Sofia V Kovalevskaya"]) == ["Kovalevskaya"]


def test_apply_names_the_line_to_label(ggr, write):
    write("pairs.tsv", "".join(f"{name}\t{name.split()[-1]}\n" for name in NAMES))
    write("new.txt", "Max Born\nMary Ann Evans\n")
    ggr("discover", "pairs.tsv", "--tokens", "characters", "--out", "last.ggr")
    assert "label line 2 next" in ggr("apply", "last.ggr", "new.txt", "--support", "pairs.tsv").err


def test_a_new_letter_is_a_doubt_only_where_rules_name_letters():
    learner = RuleLearner(min_support=2).fit(NAMES, [name.split()[0] for name in NAMES])
    assert learner.predict(["Zoë Quux"]) == ["Zoë"]
    words = ["papa", "tap", "pit", "apt", "tip", "pip"]
    learner.fit(words, [word.replace("p", "f") for word in words])
    assert learner.predict(["pat", "pab"]) == ["fat", None]

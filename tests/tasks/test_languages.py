import pytest

from ggr_gym import Transduction
from ggr_gym.rules.symbols import Variable
from ggr_gym.tasks import language, pcfg_set, random_language, scan


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("scan-length", "scan/tasks_{}_length.txt"),
        ("scan-jump", "scan/tasks_{}_addprim_jump.txt"),
        ("scan-turn-left", "scan/tasks_{}_addprim_turn_left.txt"),
        ("scan-around-right", "scan/tasks_{}_template_around_right.txt"),
        ("miniscan", "miniscan/{}.tsv"),
    ],
)
@pytest.mark.parametrize("part", ["train", "test"])
def test_a_split_equals_the_published_file(public_data, name, published, part):
    theirs = Transduction.from_file(public_data(published.format(part)))
    assert getattr(language(name), part).pairs == theirs.pairs


def test_the_simple_split_divides_all_of_scan():
    simple = language("scan-simple")
    assert (len(simple.train.pairs), len(simple.test.pairs)) == (16_728, 4_182)
    assert {**simple.train.pairs, **simple.test.pairs} == scan.commands()


def test_random_languages_are_fixed_by_index_and_differ_by_split():
    grammars = [random_language(0, split).grammar for split in ("train", "validation", "test")]
    assert len(set(grammars)) == 3
    assert random_language(0, "test").grammar == grammars[2]


def test_random_languages_hold_out_unseen_phrases():
    for index in range(20):
        each = random_language(index)
        assert each.test.pairs
        assert not each.test.pairs.keys() & each.train.pairs.keys()


def test_random_grammars_cover_every_kind_of_operator():
    rules = [r for i in range(40) for r in random_language(i, examples=1).grammar if r.variables]
    fixities = {tuple(isinstance(r.pattern[i], Variable) for i in (0, -1)) for r in rules}
    assert len(fixities) == 4
    assert {len(rule.variables) for rule in rules} == {1, 2, 3}
    assert any(len(call.argument) > 1 for rule in rules for call in rule.calls)
    assert any(isinstance(item, str) for rule in rules for item in rule.output)
    assert any(v.token_class.members for rule in rules for v in rule.variables)


def test_noise_corrupts_its_share_of_training_outputs_only():
    noisy = random_language(3, noise=0.1)
    assert noisy.grammar.accuracy(noisy.train.pairs) == pytest.approx(0.9, abs=0.005)
    assert noisy.grammar.accuracy(noisy.test.pairs) == 1


@pytest.mark.parametrize("part", ["dev", "test", "productivity", "systematicity"])
def test_the_interpreter_reproduces_pcfg_set(public_data, part):
    pairs = Transduction.from_file(public_data(f"pcfgset/{part}.src")).pairs
    assert {text: pcfg_set.interpret(text) for text in pairs} == pairs


@pytest.mark.parametrize("text", ["copy", "append A1", "A1 , B1", "A1 copy B1", "append , A1"])
def test_the_interpreter_refuses_a_malformed_input(text):
    assert pcfg_set.interpret(tuple(text.split())) is None


def test_cogs_is_read_without_its_third_column(public_data):
    data = Transduction.from_file(public_data("cogs/train.tsv"))
    assert " ".join(data("Emma rolled a teacher .")) == "roll ( agent = Emma , theme = teacher )"


@pytest.mark.parametrize("name", ["english", "spanish", "turkish"])
def test_an_inflection_table_is_read_by_character(public_data, name):
    path = public_data(f"inflection/{name}-train-medium")
    data = Transduction.from_file(path)
    assert data.tokens == "characters"
    for lemma, form, tags in (line.split("\t") for line in path.read_text().splitlines()):
        assert data((*lemma, tags)) == tuple(form)

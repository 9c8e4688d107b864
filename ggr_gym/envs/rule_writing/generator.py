"""Endless languages: a table with as many slots as a batch has rows, filled in compiled code."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Record, Records, records
from ggr_gym.envs.core import rng
from ggr_gym.envs.core.rng import integer
from ggr_gym.envs.rule_writing import cursor, random_rules
from ggr_gym.envs.rule_writing.cursor import CursorBatch
from ggr_gym.envs.rule_writing.problems import Pool
from ggr_gym.envs.rule_writing.random_phrases import Branch, Phrase, add_phrase, build_trie, store
from ggr_gym.envs.rule_writing.random_rules import (
    FIRST_OUTPUT,
    MAX_CHOICES,
    VOCABULARY,
    HiddenRule,
    Settings,
)
from ggr_gym.envs.rule_writing.sizes import Sizes
from ggr_gym.errors import require_count, require_share
from ggr_gym.rules.engine.table import MISSING, Example, Examples, Table, TaskRange, TrieNode
from ggr_gym.tasks.task import Split, choices
from ggr_gym.text import Tokens

# In training for rule search, where making a language would otherwise take most of the time.
_TARGETS_PER_LANGUAGE = 8
_TARGET_DRAWS = 64
_HELD_OUT, _STRETCH = 20, 3  # held-out phrases, and how many times the sizes they may have
_SPARE_PHRASES = 4 * _HELD_OUT
_TRAINING_DEPTH, _HELD_OUT_DEPTH = 0.7, 0.9  # the chance that a part is more than a word
_DRAWS_PER_PHRASE = 4
_IDIOM_WEIGHT = 3  # idioms are few, and a learner must meet targets that no variable explains


class Slot(Record):
    operators: int  # its rules with variables, which come first
    rules: int  # all of its rules
    targets: int  # the items of its row of `Languages.targets` that are in use


class Languages(NamedTuple):
    settings: Records[Settings]  # one record
    rules: Records[Records[HiddenRule]]
    slots: Records[Slot]
    numbers: Array  # of the language in each slot, or MISSING
    makers: Array  # for each example, the rule that made it
    targets: Array  # for each slot, the examples that make good targets
    phrases: Records[Phrase]
    keys: Array  # a hash of each phrase's input
    branches: Records[Branch]


class EndlessTable(Table):
    """Task i is the training data in slot i. With `held_out`, task size + i has its test pairs."""

    def __init__(
        self,
        size: int,
        split: Split | None,
        sizes: Sizes,
        held_out: bool,
        *,
        examples: int,
        noise: float,
        primitives: int | Sequence[int],
        operators: int | Sequence[int],
        modifiers: float,
        idioms: float,
        words_given: bool = False,
    ) -> None:
        require_count("examples", examples, 30, 2_000)
        require_count("max_input", sizes.max_input, 5)
        require_count("max_output", sizes.max_output, 8)
        require_share("noise", noise, "the examples")
        require_share("modifiers", modifiers, "the grammars")
        require_share("idioms", idioms, "the primitives")
        self.run_length = _TARGETS_PER_LANGUAGE if split == "train" and not held_out else 1
        """This many consecutive problems share a language."""
        settings = _new_settings(
            choices("primitives", primitives, 3, random_rules.MAX_PRIMITIVES),
            choices("operators", operators, 1, random_rules.MAX_OPERATORS),
            split=rng.split_number(split),
            run_length=self.run_length,
            examples=examples,
            held_out=_HELD_OUT if held_out else 0,
            max_input=sizes.max_input,
            max_output=sizes.max_output,
            most_variables=min(3, sizes.max_variables),
            modifiers=modifiers,
            idioms=idioms,
            words_given=words_given,
            noise=noise,
        )
        self.vocabulary = VOCABULARY
        self.ids = {t: n for n, t in enumerate(VOCABULARY)}
        self.longest = max(sizes.max_input, sizes.max_output) * (_STRETCH if held_out else 1)
        self.most_examples = examples
        spare = _SPARE_PHRASES if held_out else 0
        longest_pair = (sizes.max_input + sizes.max_output) * (_STRETCH if held_out else 1)
        # One pair more, since a phrase is found too long only after a part has been written.
        tokens = (examples + spare + 1) * longest_pair
        nodes = 1 + examples * sizes.max_input
        rows = examples + _HELD_OUT
        self.tasks = records(TaskRange, 2 * size)
        self.tasks["root"] = range(2 * size)
        starts = np.arange(size) * rows
        self.tasks["first"] = self.tasks["last"] = np.concatenate([starts, starts + examples])
        self.examples = Examples(
            np.zeros(size * tokens, np.int32),
            records(Example, size * rows),
            records(TrieNode, size * (2 + nodes)),
        )
        self.pairs = _Pairs(self.examples)  # type: ignore[assignment]
        self.contents = np.full(size, MISSING)
        self.languages = Languages(
            settings,
            random_rules.new_rules(size),
            records(Slot, size),
            self.contents,
            np.zeros(size * rows, np.int64),
            np.zeros((size, _IDIOM_WEIGHT * examples), np.int64),
            records(Phrase, examples + spare + 1),
            np.zeros(examples + spare + 1, np.int64),
            records(Branch, nodes),
        )
        every = np.arange(size * rows)
        alphabet_sizes = np.ones(2 * size, np.int64)
        self.pool = Pool(every // rows, every, np.zeros((0, 0), np.int64), alphabet_sizes)

    def sample_problems(
        self, batch: CursorBatch, rows: Array, slots: Array, problems: Array
    ) -> None:
        """Put each row's language in its slot, and begin a rule about its first target."""
        data = self.languages, self.examples, self.tasks, self.pool.alphabet_sizes
        if not _sample_problems(*data, batch, rows, slots, problems):
            raise rng.too_few_problems()

    def shares_tokens(self) -> Array:
        return np.zeros(len(self.tasks), np.bool_)


class _Pairs:
    """The pairs of a table whose content changes, spelled out when asked for."""

    def __init__(self, examples: Examples) -> None:
        self._examples = examples

    def __len__(self) -> int:
        return len(self._examples.rows)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(*index.indices(len(self)))]
        row = self._examples.rows[index]
        return self._spell(row.start, row.middle), self._spell(row.middle, row.end)

    def _spell(self, start: int, end: int) -> Tokens:
        return tuple(VOCABULARY[token] for token in self._examples.tokens[start:end])


def _new_settings(
    primitives: list[int], operators: list[int], **numbers: float
) -> Records[Settings]:
    for values in primitives, operators:
        require_count("the number of values in a list", len(values), 1, MAX_CHOICES)
    settings = records(Settings, 1)
    for name, value in numbers.items():
        settings[name] = value
    settings["primitives"] = np.resize(primitives, MAX_CHOICES)
    settings["primitive_choices"] = len(primitives)
    settings["operators"] = np.resize(operators, MAX_CHOICES)
    settings["operator_choices"] = len(operators)
    return settings


@kernel
def _sample_problems(
    languages: Languages,
    examples: Examples,
    tasks: Records[TaskRange],
    alphabet_sizes: Array,
    batch: CursorBatch,
    rows: Array,
    slots: Array,
    problems: Array,
) -> bool:
    """A problem is the first of a series of targets and languages that belongs to the split."""
    settings = languages.settings[0]
    for index, row in enumerate(rows):
        number, problem = slots[index], problems[index]
        slot = languages.slots[number]
        run = problem // settings.run_length
        draws = 0
        is_found = False
        while not is_found:
            if draws == rng.MAX_DRAWS:
                return False
            language, draws = run + draws * rng.ENDLESS, draws + 1
            if languages.numbers[number] != language:
                languages.numbers[number] = language
                alphabet_sizes[number] = _make_language(languages, examples, tasks, number)
            rng.seed(settings.stream, draws, problem)
            for _ in range(min(1 if settings.held_out else _TARGET_DRAWS, slot.targets)):
                target = languages.targets[number, integer(settings.stream, slot.targets)]
                if settings.held_out:
                    target = _first_mistake(languages, tasks[number], number)
                content = cursor.begin(examples, tasks, batch, row, number, target)
                is_found = rng.split_of(content) == settings.split
                if is_found:
                    break
    return True


@jitable
def _first_mistake(languages: Languages, task: TaskRange, place: int) -> int:
    """The example that grammar induction starts with: the shortest that no given word explains."""
    example = task.first
    operators = languages.slots[place].operators
    while languages.settings[0].words_given and languages.makers[example] >= operators:
        example += 1
    return int(example)


@kernel
def _make_language(
    languages: Languages, examples: Examples, tasks: Records[TaskRange], place: int
) -> int:
    """Returns the number of its input words. A language that came out too poor has no targets.

    It draws a grammar, and then phrases from the words up, so that the parts of each phrase are
    among the pairs too. The held-out phrases are drawn last, and are deeper.
    """
    settings = languages.settings[0]
    slot = languages.slots[place]
    rules = languages.rules[place]
    size = len(languages.slots)
    phrases = languages.phrases
    room = len(examples.tokens) // size
    first_node = 2 * size + place * len(languages.branches)
    tokens = examples.tokens[place * room : (place + 1) * room]
    rng.seed(settings.stream, settings.split, languages.numbers[place])
    slot.operators, slot.rules = random_rules.draw_rules(settings, rules)

    # Each word, then each operator on words a few times, and then deeper phrases.
    settings.phrase_count = 0
    settings.word_count = slot.rules - slot.operators
    plain_draws = settings.word_count + 3 * slot.operators
    can_branch = settings.most_variables > 1 and slot.operators > 1
    draw = 0
    training = 0
    held_out = tasks[size + place]
    held_out.last = held_out.first
    while draw < _DRAWS_PER_PHRASE * (settings.examples + 4 * settings.held_out):
        is_training = (
            settings.phrase_count < settings.examples
            and draw < _DRAWS_PER_PHRASE * settings.examples
        )
        is_full = (
            held_out.last - held_out.first == settings.held_out
            or settings.phrase_count + 1 == len(phrases)
        )
        if not is_training and is_full:
            break
        rule = (
            (slot.rules - 1 - draw)
            if draw < settings.word_count
            else (plain_draws - 1 - draw) % slot.operators
        )
        depth = _TRAINING_DEPTH if is_training else _HELD_OUT_DEPTH
        if draw < plain_draws:
            depth = 0.0
        stretch = 1 if is_training else _STRETCH
        is_new = add_phrase(settings, rules, rule, phrases, languages.keys, tokens, stretch, depth)
        draw += 1
        phrase = phrases[settings.phrase_count - 1]
        if is_training:
            training = settings.phrase_count
        elif is_new and phrase.operators > 2 and (phrase.is_branching or not can_branch):
            store(phrase, examples.rows[held_out.last], place * room)
            held_out.last += 1

    _store_training(languages, examples, tasks[place], place, training, place * room)
    build_trie(examples, tasks[place], first_node, languages.branches)
    if 2 * (held_out.last - held_out.first) < settings.held_out:
        slot.targets = 0
    return int(settings.words_used)


@jitable
def _store_training(
    languages: Languages, examples: Examples, task: TaskRange, place: int, count: int, offset: int
) -> None:
    """Shorter inputs come first. A target has one operator inside another, or is an idiom."""
    settings = languages.settings[0]
    slot = languages.slots[place]
    task.last = task.first
    slot.targets = 0
    for length in range(1, settings.max_input + 1):
        for number in range(count):
            phrase = languages.phrases[number]
            example = examples.rows[task.last]
            if phrase.middle - phrase.start != length:
                continue
            store(phrase, example, offset)
            if settings.noise and rng.happens(settings.stream, settings.noise):
                _corrupt(settings, examples.tokens, example)
            is_nested = phrase.operators > 1 or languages.rules[place, phrase.rule].takes_modifier
            weight = 1 if is_nested else 0
            if length > 1 and not phrase.operators:
                weight = _IDIOM_WEIGHT
            for _ in range(weight):
                languages.targets[place, slot.targets] = task.last
                slot.targets += 1
            languages.makers[task.last] = phrase.rule
            task.last += 1


@jitable
def _corrupt(settings: Settings, tokens: Array, example: Example) -> None:
    outputs = len(settings.tokens) - FIRST_OUTPUT
    position = example.middle + integer(settings.stream, example.end - example.middle)
    shift = 1 + integer(settings.stream, outputs - 1)
    tokens[position] = FIRST_OUTPUT + (tokens[position] - FIRST_OUTPUT + shift) % outputs
    example.output_bits |= 1 << tokens[position]

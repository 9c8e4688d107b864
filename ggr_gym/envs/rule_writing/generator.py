"""Endless languages: a table with as many slots as a batch has rows, filled in compiled code."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ggr_gym.compilation.kernels import Array, Record, jitable, kernel, records
from ggr_gym.envs.core import rng as chance
from ggr_gym.envs.core.rng import below
from ggr_gym.envs.rule_writing import cursor, random_rules
from ggr_gym.envs.rule_writing.cursor import Board
from ggr_gym.envs.rule_writing.problems import Pool
from ggr_gym.envs.rule_writing.random_phrases import (
    add_phrase,
    build_trie,
    new_branches,
    new_phrases,
    store,
)
from ggr_gym.envs.rule_writing.random_rules import FIRST_OUTPUT, VOCABULARY
from ggr_gym.envs.rule_writing.sizes import Sizes
from ggr_gym.errors import require_count, require_share
from ggr_gym.rules.engine.table import MISSING, Examples, Table, new_nodes, new_rows
from ggr_gym.tasks.task import Split, choices
from ggr_gym.text import Tokens

_TARGETS_PER_LANGUAGE = (
    8  # in training for rule search, where making a language would take most time
)
_TARGET_DRAWS = 64
_HELD_OUT, _STRETCH = 20, 3  # held-out phrases, and how many times the sizes they may have
_SPARE_PHRASES = 4 * _HELD_OUT
_TRAINING_DEPTH, _HELD_OUT_DEPTH = 0.7, 0.9  # the chance that a part is more than a word
_DRAWS_PER_PHRASE = 4
_MOST_CHOICES = 16
_IDIOM_WEIGHT = 3  # idioms are few, and a learner must meet targets that no variable explains


class Languages(NamedTuple):
    plan: Array  # one record, of arguments and scratch space
    rules: Array
    slots: Array  # for each one: the `language` that it holds, its `rules`, and its `targets`
    makers: Array  # for each example, the rule that made it
    targets: Array  # for each slot, the examples that make good targets
    phrases: Array
    branches: Array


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
        plan = _new_plan(
            choices("primitives", primitives, 3, random_rules.MAX_PRIMITIVES),
            choices("operators", operators, 1, random_rules.MAX_OPERATORS),
            split=chance.split_number(split),
            run_length=self.run_length,
            examples=examples,
            held_out=_HELD_OUT if held_out else 0,
            max_input=sizes.max_input,
            max_output=sizes.max_output,
            most_variables=min(3, sizes.max_variables),
            modifiers=float(modifiers),
            idioms=float(idioms),
            words_given=int(words_given),
            noise=float(noise),
        )
        self.vocabulary = VOCABULARY
        self.ids = {t: n for n, t in enumerate(VOCABULARY)}
        self.longest = max(sizes.max_input, sizes.max_output) * (_STRETCH if held_out else 1)
        self.most_examples = examples
        spare = _SPARE_PHRASES if held_out else 0
        longest_pair = (sizes.max_input + sizes.max_output) * (_STRETCH if held_out else 1)
        tokens = (examples + spare + 1) * longest_pair
        nodes = 1 + examples * sizes.max_input
        rows = examples + _HELD_OUT
        self.tasks = records(2 * size, root=int, first=int, last=int)
        self.tasks["root"] = range(2 * size)
        starts = np.arange(size) * rows
        self.tasks["first"] = self.tasks["last"] = np.concatenate([starts, starts + examples])
        self.examples = Examples(
            np.zeros(size * tokens, np.int32), new_rows(size * rows), new_nodes(size * (2 + nodes))
        )
        self.pairs = _Pairs(self.examples)  # type: ignore[assignment]
        slots = records(size, language=int, operators=int, rules=int, targets=int)
        slots["language"] = MISSING
        self.languages = Languages(
            plan,
            random_rules.new_rules(size),
            slots,
            np.zeros(size * rows, np.int64),
            np.zeros((size, _IDIOM_WEIGHT * examples), np.int64),
            new_phrases(examples + spare + 1),
            new_branches(nodes),
        )
        every = np.arange(size * rows)
        alphabet_sizes = np.ones(2 * size, np.int64)
        self.pool = Pool(every // rows, every, np.zeros((0, 0), np.int64), alphabet_sizes)

    def deal(self, board: Board, rows: Array, slots: Array, problems: Array) -> None:
        """Put each row's language in its slot, and begin a rule about its first target."""
        data = self.languages, self.examples, self.tasks, self.pool.alphabet_sizes
        if not _deal(*data, board, rows, slots, problems):
            raise chance.too_few_problems()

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


def _new_plan(primitives: list[int], operators: list[int], **numbers: float) -> Array:
    for values in primitives, operators:
        require_count("the number of values in a list", len(values), 1, _MOST_CHOICES)
    numbers.update(primitive_choices=len(primitives), operator_choices=len(operators))
    plan = records(
        1,
        **{name: float if isinstance(value, float) else int for name, value in numbers.items()},
        primitives=(int, _MOST_CHOICES),
        operators=(int, _MOST_CHOICES),
        # Scratch space.
        stream=("u8", 1),
        tokens=(int, len(VOCABULARY)),
        order=(int, random_rules.MAX_ITEMS),
        words_used=int,
        word_count=int,
        phrase_count=int,
    )
    for name, value in numbers.items():
        plan[name] = value
    plan["primitives"], plan["operators"] = (
        np.resize(v, _MOST_CHOICES) for v in (primitives, operators)
    )
    return plan


@kernel
def _deal(
    languages: Languages,
    examples: Examples,
    tasks: Array,
    alphabet_sizes: Array,
    board: Board,
    rows: Array,
    slots: Array,
    problems: Array,
) -> bool:
    """A problem is the first of a series of targets and languages that belongs to the split."""
    plan = languages.plan[0]
    for index, row in enumerate(rows):
        number, problem = slots[index], problems[index]
        slot = languages.slots[number]
        run = problem // plan.run_length
        draws = 0
        is_dealt = False
        while not is_dealt:
            if draws == chance.MAX_DRAWS:
                return False
            language, draws = run + draws * chance.ENDLESS, draws + 1
            if slot.language != language:
                slot.language = language
                alphabet_sizes[number] = _make_language(languages, examples, tasks, number)
            chance.seed(plan.stream, draws, problem)
            for _ in range(min(1 if plan.held_out else _TARGET_DRAWS, slot.targets)):
                target = languages.targets[number, below(plan.stream, slot.targets)]
                if plan.held_out:
                    target = _first_mistake(languages, tasks[number], number)
                content = cursor.begin(examples, tasks, board, row, number, target)
                is_dealt = chance.split_of(content) == plan.split
                if is_dealt:
                    break
    return True


@jitable
def _first_mistake(languages: Languages, task: Record, place: int) -> int:
    """The example that grammar induction starts with: the shortest that no given word explains."""
    example = task.first
    operators = languages.slots[place].operators
    while languages.plan[0].words_given and languages.makers[example] >= operators:
        example += 1
    return int(example)


@kernel
def _make_language(languages: Languages, examples: Examples, tasks: Array, place: int) -> int:
    """Returns the number of its input words. A language that came out too poor has no targets."""
    plan = languages.plan[0]
    slot = languages.slots[place]
    rules = languages.rules[place]
    size = len(languages.slots)
    phrases = languages.phrases
    room = len(examples.tokens) // size
    first_node = 2 * size + place * len(languages.branches)
    tokens = examples.tokens[place * room : (place + 1) * room]
    chance.seed(plan.stream, plan.split, slot.language)
    slot.operators, slot.rules = random_rules.draw_rules(plan, rules)

    # Each word, then each operator on words a few times, and then deeper phrases.
    plan.phrase_count = 0
    plan.word_count = slot.rules - slot.operators
    plain_draws = plan.word_count + 3 * slot.operators
    can_branch = plan.most_variables > 1 and slot.operators > 1
    draw = 0
    training = 0
    held_out = tasks[size + place]
    held_out.last = held_out.first
    while draw < _DRAWS_PER_PHRASE * (plan.examples + 4 * plan.held_out):
        is_training = plan.phrase_count < plan.examples and draw < _DRAWS_PER_PHRASE * plan.examples
        is_full = held_out.last - held_out.first == plan.held_out or plan.phrase_count + 1 == len(
            phrases
        )
        if not is_training and is_full:
            break
        rule = (
            (slot.rules - 1 - draw)
            if draw < plan.word_count
            else (plain_draws - 1 - draw) % slot.operators
        )
        depth = _TRAINING_DEPTH if is_training else _HELD_OUT_DEPTH
        if draw < plain_draws:
            depth = 0.0
        is_new = add_phrase(
            plan, rules, rule, phrases, tokens, 1 if is_training else _STRETCH, depth
        )
        draw += 1
        phrase = phrases[plan.phrase_count - 1]
        if is_training:
            training = plan.phrase_count
        elif is_new and phrase.operators > 2 and (phrase.is_branching or not can_branch):
            store(phrase, examples.rows[held_out.last], place * room)
            held_out.last += 1

    _store_training(languages, examples, tasks[place], place, training, place * room)
    build_trie(examples, tasks[place], first_node, languages.branches)
    if 2 * (held_out.last - held_out.first) < plan.held_out:
        slot.targets = 0
    return int(plan.words_used)


@jitable
def _store_training(
    languages: Languages, examples: Examples, task: Record, place: int, count: int, offset: int
) -> None:
    """Shorter inputs come first. A target has one operator inside another, or is an idiom."""
    plan = languages.plan[0]
    slot = languages.slots[place]
    task.last = task.first
    slot.targets = 0
    for length in range(1, plan.max_input + 1):
        for number in range(count):
            phrase = languages.phrases[number]
            example = examples.rows[task.last]
            if phrase.middle - phrase.start != length:
                continue
            store(phrase, example, offset)
            if plan.noise and chance.happens(plan.stream, plan.noise):
                _corrupt(plan, examples.tokens, example)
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
def _corrupt(plan: Record, tokens: Array, example: Record) -> None:
    outputs = len(plan.tokens) - FIRST_OUTPUT
    position = example.middle + below(plan.stream, example.end - example.middle)
    shift = 1 + below(plan.stream, outputs - 1)
    tokens[position] = FIRST_OUTPUT + (tokens[position] - FIRST_OUTPUT + shift) % outputs
    example.output_bits |= 1 << tokens[position]

"""The best derivation under a weighted grammar, by a chart that is filled from short spans to long.

Patterns are matched one symbol at a time, so the work is cubic in the input's length however many
variables they have. The rules are read from the same program as those of an ordered grammar.
"""

import math

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.rules.engine.chart import BEAM, Chart, Dot, Item, flush, offer, part_of
from ggr_gym.rules.engine.encoding import (
    ANY_TOKEN,
    CLASS,
    LONGEST,
    OPEN,
    POSITION,
    SHORTEST,
    flip,
    is_variable,
)
from ggr_gym.rules.engine.matching import end_of_class, may_match
from ggr_gym.rules.engine.memo import FAILED, FULL, TOO_LONG, TOO_MUCH_WORK
from ggr_gym.rules.engine.program import Program, mix
from ggr_gym.rules.engine.smoothing import TOP, Scores
from ggr_gym.rules.engine.table import MISSING
from ggr_gym.rules.symbols import UNBOUNDED

_SPAN_WINDOW = 30.0  # a derivation that is further below the best of its span is dropped
_BASE = 0x2545F4914F6CDD1D


@kernel
def derive_best(program: Program, slots: Array, scores: Scores, chart: Chart, text: Array) -> None:
    """Set the chart's `root` and `lead`, or its `trouble`.

    `slots` has the row of the scores for each of the program's variables, or MISSING.
    """
    usage = chart.usage[0]
    usage.work = usage.trouble = 0
    usage.root = MISSING
    _select_rules(program, slots, chart, text)
    if not usage.dots:
        return
    spans = len(text) * (len(text) + 1) // 2
    if spans * len(text) // 3 > usage.max_work:  # each split of each span
        usage.trouble = TOO_MUCH_WORK
    elif spans * (usage.dots + 1) > len(chart.fillers):
        usage.trouble = FULL
    # Without far-fetched fillers most spans have no derivation, so the first try is quick.
    for is_last_resort in (False, True):
        if usage.root == MISSING and not usage.trouble:
            usage.is_last_resort = is_last_resort
            _fill_chart(program, scores, chart, text)
    if usage.root != MISSING and chart.items[usage.root].length > usage.max_output:
        usage.trouble = TOO_LONG


@kernel
def derive_each(
    program: Program,
    slots: Array,
    scores: Scores,
    chart: Chart,
    tokens: Array,
    bounds: Array,
    found: Array,
    gathered: Array,
) -> int:
    """As `derive_all` does for an ordered grammar."""
    usage = chart.usage[0]
    end = 0
    for index in range(len(bounds) - 1):
        text = tokens[bounds[index] : bounds[index + 1]]
        derive_best(program, slots, scores, chart, text)
        found[index] = FAILED if usage.root == MISSING else chart.items[usage.root].length
        if usage.trouble or end + found[index] > len(gathered):
            return index
        if usage.root != MISSING:
            _write_output(program, chart, text, gathered[end:])
            end += found[index]
    return len(bounds) - 1


@jitable
def _fill_chart(program: Program, scores: Scores, chart: Chart, text: Array) -> None:
    usage = chart.usage[0]
    usage.entries = usage.items = first_item = 0
    for length in range(1, len(text) + 1):
        for start in range(len(text) - length + 1):
            if usage.work > usage.max_work:
                usage.trouble = TOO_MUCH_WORK
            elif usage.entries + 2 * BEAM * usage.dots > len(chart.entries):
                usage.trouble = FULL
            if usage.trouble:
                return
            first_item = usage.items
            _fill_cell(program, scores, chart, text, start, start + length)
    _choose_root(scores, chart, first_item)


@jitable
def _write_output(program: Program, chart: Chart, text: Array, output: Array) -> None:
    stack = chart.stack
    stack[0, 0] = chart.usage[0].root
    stack[0, 1] = 0
    pending = 1
    while pending:
        pending -= 1
        item = chart.items[stack[pending, 0]]
        place = stack[pending, 1]
        rule = program.rules[item.rule]
        for index in range(rule.output, rule.end):
            code = program.codes[index]
            if code >= 0:
                output[place] = code
                place += 1
            elif is_variable(code):
                position = program.variables[rule.variables + flip(code), POSITION]
                start, end, part = part_of(chart, item, position)
                if program.codes[index - 1] != OPEN:
                    for copied in range(start, end):
                        output[place] = text[copied]
                        place += 1
                elif chart.items[part].length:
                    stack[pending, 0] = part
                    stack[pending, 1] = place
                    pending += 1
                    place += chart.items[part].length


@jitable
def _select_rules(program: Program, slots: Array, chart: Chart, text: Array) -> None:
    """Make the dots of the rules that could take part."""
    usage = chart.usage[0]
    usage.dots = 0
    for number in range(program.usage[0].rules):
        rule = program.rules[number]
        pattern = program.codes[rule.pattern : rule.output]
        if rule.shortest > len(text) or not may_match(text, pattern):
            continue
        for position, code in enumerate(pattern):
            dot = chart.dots[usage.dots]
            usage.dots += 1
            dot.rule = number
            dot.position = position
            dot.remaining = len(pattern) - 1 - position
            dot.token = code
            dot.before = pattern[position - 1] if position else MISSING
            dot.after = pattern[position + 1] if dot.remaining else MISSING
            dot.kept = 0
            dot.slot = MISSING
            dot.shortest = dot.longest = 1
            dot.token_class = ANY_TOKEN
            if code < 0:
                row = rule.variables + flip(code)
                dot.slot = slots[row]
                dot.shortest = program.variables[row, SHORTEST]
                dot.longest = program.variables[row, LONGEST]
                dot.token_class = program.variables[row, CLASS]


@jitable
def _cell(start: int, end: int) -> int:
    return end * (end - 1) // 2 + start


@jitable
def _fits(program: Program, dot: Dot, text: Array, start: int, end: int) -> bool:
    """Whether a symbol can cover a span, and leave its neighbours their places."""
    if not dot.shortest <= end - start <= dot.longest:
        return False
    if start < dot.position or len(text) - end < dot.remaining:
        return False
    if dot.token >= 0 and text[start] != dot.token:
        return False
    if dot.before >= 0 and text[start - 1] != dot.before:
        return False
    if dot.after >= 0 and text[end] != dot.after:
        return False
    if dot.token_class == ANY_TOKEN:
        return True
    return end_of_class(program.members[dot.token_class], text, start, end) == end


@jitable
def _fill_cell(
    program: Program, scores: Scores, chart: Chart, text: Array, start: int, end: int
) -> None:
    usage = chart.usage[0]
    first_item = usage.items
    _extend_matches(program, chart, text, start, end)
    _finish_matches(program, scores, chart, text, end)
    is_derived = usage.items > first_item
    if is_derived:
        # A rule such as T($x) = f T($x) works on the span's own items, but not on its own results.
        for number in range(usage.dots):
            dot = chart.dots[number]
            is_alone = dot.slot != MISSING and dot.position == dot.remaining == 0
            if is_alone and _fits(program, dot, text, start, end):
                _offer_fillers(scores, chart, number, start, first_item)
        _finish_matches(program, scores, chart, text, end)

    cell = chart.cells[_cell(start, end)]
    cell.is_derived = is_derived
    cell.waiting = usage.entries
    for number in range(usage.dots):
        dot = chart.dots[number]
        begins = is_derived and dot.slot != MISSING and dot.position == 0 and dot.remaining > 0
        if begins and _fits(program, dot, text, start, end):
            _offer_fillers(scores, chart, number, start, first_item)
        if dot.kept:
            flush(chart, number)
    cell.waiting_end = usage.entries

    row = _cell(start, end) * (usage.dots + 1)
    for number in range(usage.dots if is_derived else 0):
        dot = chart.dots[number]
        chart.fillers[row + number] = usage.entries
        if dot.slot != MISSING and dot.position > 0 and _fits(program, dot, text, start, end):
            _offer_fillers(scores, chart, number, start, first_item)
            flush(chart, number)
    chart.fillers[row + usage.dots] = usage.entries
    usage.work += usage.dots * (1 + usage.items - first_item)


@jitable
def _extend_matches(program: Program, chart: Chart, text: Array, start: int, end: int) -> None:
    """Fill the beams with the matches that cover this span, from what shorter spans hold."""
    usage = chart.usage[0]
    for number in range(usage.dots):
        dot = chart.dots[number]
        if dot.position == 0 and dot.slot == MISSING and _fits(program, dot, text, start, end):
            offer(chart, number, 0.0, end, start, MISSING, MISSING)
    for middle in range(start + 1, end):
        left = chart.cells[_cell(start, middle)]
        is_derived = chart.cells[_cell(middle, end)].is_derived
        row = _cell(middle, end) * (usage.dots + 1)
        usage.work += 1 + left.waiting_end - left.waiting
        for previous in range(left.waiting, left.waiting_end):
            entry = chart.entries[previous]
            number = entry.dot + 1
            if chart.dots[number].slot == MISSING:
                if _fits(program, chart.dots[number], text, middle, end):
                    key = mix(entry.key, middle)
                    offer(chart, number, entry.score, key, middle, MISSING, previous)
                continue
            if not is_derived:
                continue
            for index in range(chart.fillers[row + number], chart.fillers[row + number + 1]):
                right = chart.entries[index]
                score = entry.score + right.score
                key = mix(entry.key, right.key)
                if not offer(chart, number, score, key, middle, right.filler, previous):
                    break


@jitable
def _offer_fillers(scores: Scores, chart: Chart, dot: int, start: int, first_item: int) -> None:
    slot = chart.dots[dot].slot
    for number in range(first_item, chart.usage[0].items):
        item = chart.items[number]
        if chart.usage[0].is_last_resort or not scores.is_far_fetched[slot, item.rule]:
            score = item.score + scores.fillers[slot, item.rule]
            offer(chart, dot, score, item.key, start, number, MISSING)


@jitable
def _finish_matches(program: Program, scores: Scores, chart: Chart, text: Array, end: int) -> None:
    """Make an item of each match of a whole pattern that the beams hold."""
    usage = chart.usage[0]
    first_entry = usage.entries
    best = -math.inf
    for number in range(usage.dots):
        if chart.dots[number].kept and not chart.dots[number].remaining:
            best = max(best, chart.beams[number, 0].score)
            flush(chart, number)
    for index in range(first_entry, usage.entries):
        entry = chart.entries[index]
        if entry.score >= best - _SPAN_WINDOW:
            item = chart.items[usage.items]
            usage.items += 1
            item.score = entry.score
            item.rule = chart.dots[entry.dot].rule
            item.entry = index
            item.end = end
            _describe_output(program, scores, chart, text, item)


@jitable
def _describe_output(
    program: Program, scores: Scores, chart: Chart, text: Array, item: Item
) -> None:
    """Also add the scores of the seams: the places where a call's output meets another token."""
    rule = program.rules[item.rule]
    item.key = item.length = 0
    item.shift = 1
    item.first_word = item.last_word = item.last_token = MISSING
    is_word_seam = is_mark_seam = False
    for index in range(rule.output, rule.end):
        code = program.codes[index]
        if code >= 0:
            token = _row_of(scores, code)
            if not scores.is_mark[token]:
                if is_word_seam:
                    item.score += scores.seams[item.last_word, token]
                is_word_seam = False
            elif is_mark_seam:
                item.score += scores.seams[item.last_token, token]
            is_mark_seam = False
            _append_token(scores, item, code)
        elif is_variable(code):
            position = program.variables[rule.variables + flip(code), POSITION]
            start, end, part = part_of(chart, item, position)
            if program.codes[index - 1] == OPEN:
                _append_part(scores, item, chart.items[part])
            else:
                for copied in range(start, end):
                    _append_token(scores, item, text[copied])
            is_word_seam = item.last_word != MISSING
            is_mark_seam = item.last_token != MISSING
    chart.usage[0].work += rule.end - rule.output


@jitable
def _row_of(scores: Scores, token: int) -> int:
    return min(token, len(scores.is_mark) - 1)


@jitable
def _append_token(scores: Scores, item: Item, token: int) -> None:
    item.key = item.key * _BASE + token + 1
    item.shift *= _BASE
    item.length += 1
    item.last_token = _row_of(scores, token)
    if not scores.is_mark[item.last_token]:
        item.last_word = item.last_token
        if item.first_word == MISSING:
            item.first_word = item.last_token


@jitable
def _append_part(scores: Scores, item: Item, part: Item) -> None:
    item.key = item.key * part.shift + part.key
    item.shift *= part.shift
    item.length = min(item.length + part.length, UNBOUNDED)
    if part.last_token != MISSING:
        item.last_token = part.last_token
    if part.first_word == MISSING:
        return
    if item.first_word == MISSING:
        item.first_word = part.first_word
    else:
        item.score += scores.seams[item.last_word, part.first_word]
    item.last_word = part.last_word


@jitable
def _choose_root(scores: Scores, chart: Chart, first_item: int) -> None:
    usage = chart.usage[0]
    whole = usage.dots
    chart.dots[whole].kept = 0
    for number in range(first_item, usage.items):
        item = chart.items[number]
        if usage.is_last_resort or not scores.is_far_fetched[TOP, item.rule]:
            score = item.score + scores.fillers[TOP, item.rule]
            if item.first_word != MISSING:
                score += scores.seams[-1, item.first_word]
            offer(chart, whole, score, item.key, 0, number, MISSING)
    beam = chart.beams[whole]
    if chart.dots[whole].kept > 0:
        usage.root = beam[0].filler
        usage.lead = beam[0].score - beam[1].score if chart.dots[whole].kept > 1 else math.inf

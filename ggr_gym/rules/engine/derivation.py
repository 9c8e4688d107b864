"""Derivation: the first rule and match whose calls all succeed gives a phrase's output.

A phrase that needs a new one waits for it, and then goes on where it stopped. So phrases nest as
deeply as the memo has room. A call is made as soon as its variables are bound, and a dead end is
entered once, which keeps the work polynomial where calls are substrings of their pattern.
"""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import append, jitable, kernel
from ggr_gym.rules.engine.encoding import POSITION, RuleCode
from ggr_gym.rules.engine.evaluation import DONE, OVERFLOW, answer, begin, write_to_call
from ggr_gym.rules.engine.matching import SPANS_PER_STEP, next_span
from ggr_gym.rules.engine.memo import (
    FAILED,
    FULL,
    IN_PROGRESS,
    LONGER,
    NEW,
    NOBODY,
    TOO_LONG,
    TOO_MUCH_WORK,
    Memo,
    Phrase,
    add,
    find,
    is_about,
    is_longer,
    store,
)
from ggr_gym.rules.engine.program import (
    CompiledRule,
    Program,
    code_of,
    mix,
    next_place,
    offer,
    slot,
)
from ggr_gym.rules.engine.table import MISSING

WORK_PER_STEP = 100
"""Work is counted in tokens handled."""
_SPAN_WORK = WORK_PER_STEP // SPANS_PER_STEP
# What an attempt gives, in place of a phrase to wait for.
_SUCCEEDED, _REFUSED = -1, -2


@jitable
def root_of(program: Program, memo: Memo, function: int, text: Array, ignores_fact: bool) -> int:
    """Settle a phrase and return its number, unless the memo's `trouble` is set.

    After trouble, the phrases that this added must be forgotten.
    """
    usage = memo.usage[0]
    usage.work = usage.trouble = usage.stack = 0
    usage.first_new = usage.phrases
    if ignores_fact:  # under a key that no call finds
        root = add(memo, function, text, mix(-1, usage.phrases))
    else:
        root = find(memo, function, text, MISSING)
    if usage.trouble or memo.phrases[root].written != NEW:
        return root
    current = root
    memo.phrases[root].caller = MISSING
    while current != MISSING:
        wanted = _attempt(program, memo, current)
        if usage.trouble:
            break
        if wanted >= 0:
            memo.phrases[wanted].caller = current
            current = wanted
        else:
            current = _settle(memo, current, wanted == _SUCCEEDED)
    return root


@kernel
def derive(program: Program, memo: Memo, function: int, text: Array) -> int:
    """For Python. A kernel inlines `root_of`, since passing those arrays slows a short phrase."""
    return root_of(program, memo, function, text, False)


@kernel
def derive_all(
    program: Program, memo: Memo, tokens: Array, bounds: Array, found: Array, gathered: Array
) -> int:
    """Derive T of each string, until there is trouble or `gathered` is full. Returns how many.

    The outputs are gathered one after another, and `found` gets the size of each, or FAILED.
    """
    end = 0
    for index in range(len(bounds) - 1):
        root = root_of(program, memo, 0, tokens[bounds[index] : bounds[index + 1]], False)
        if memo.usage[0].trouble or end + memo.phrases[root].written > len(gathered):
            return index
        phrase = memo.phrases[root]
        found[index] = phrase.written
        if phrase.written != FAILED:
            end = append(gathered, end, memo.arena[phrase.output : phrase.output + phrase.written])
    return len(bounds) - 1


@kernel
def claim_all(
    program: Program, memo: Memo, function: int, tokens: Array, bounds: Array, claims: Array
) -> int:
    """Derive each string as if it were no fact, until there is trouble. Returns how many.

    A derived string's row of `claims` gets its rule's place, and then the front of its trace,
    which has the cuts.
    """
    for index in range(len(bounds) - 1):
        root = root_of(program, memo, function, tokens[bounds[index] : bounds[index + 1]], True)
        if memo.usage[0].trouble:
            return index
        phrase = memo.phrases[root]
        if phrase.written != FAILED:
            claims[index, 0] = phrase.place
            end = min(phrase.trail + claims.shape[1] - 1, len(memo.arena))
            append(claims[index], 1, memo.arena[phrase.trail : end])
    return len(bounds) - 1


@jitable
def _attempt(program: Program, memo: Memo, number: int) -> int:
    """Go on with a phrase, until it is decided or has to wait."""
    usage = memo.usage[0]
    phrase = memo.phrases[number]
    text = memo.arena[phrase.start : phrase.start + phrase.length]
    if phrase.written == NEW:
        phrase.written = IN_PROGRESS
        phrase.cursors = usage.stack
        phrase.depth = -1
        phrase.place = 0
        if usage.stack + len(program.order) > len(memo.stack):
            usage.trouble = FULL
            return _REFUSED
        phrase.stamp = usage.stamp = usage.stamp + 1
        offered = offer(program, phrase.function, text, phrase.stamp, memo.stack[usage.stack :])
        phrase.cuts = phrase.cursors + offered
    while phrase.depth >= 0 or _begin_next_rule(program, memo, phrase):
        outcome = _match(program, memo, number, text)
        if outcome != _REFUSED or usage.trouble:
            return outcome
    return _REFUSED


@jitable
def _begin_next_rule(program: Program, memo: Memo, phrase: Phrase) -> bool:
    usage = memo.usage[0]
    while True:
        place = next_place(program, memo.stack[phrase.cursors : phrase.cuts])
        if place == MISSING:
            return False
        usage.work += 1
        rule = program.rules[program.order[place].rule]
        if rule.function == phrase.function and rule.shortest <= phrase.length <= rule.longest:
            usage.stack = phrase.cuts + rule.output - rule.pattern + 2
            if usage.stack > len(memo.stack):
                usage.trouble = FULL
                return False
            phrase.place = place
            phrase.depth = 0
            memo.stack[phrase.cuts] = 0
            memo.stack[phrase.cuts + 1] = MISSING
            return True


@jitable
def _match(program: Program, memo: Memo, number: int, text: Array) -> int:
    """Go on with the present rule, up to its first match whose calls all succeed."""
    usage = memo.usage[0]
    phrase = memo.phrases[number]
    rule = program.rules[program.order[phrase.place].rule]
    code = code_of(program, rule)
    cuts = memo.stack[phrase.cuts :]
    while phrase.depth >= 0 and not usage.trouble:
        depth = phrase.depth
        usage.work += _SPAN_WORK
        if usage.work > usage.max_work:
            usage.trouble = TOO_MUCH_WORK
        may_go_on = depth < len(code.pattern) or cuts[depth] == len(text)
        if may_go_on and cuts[depth + 1] == MISSING:  # the symbols before have just moved
            outcome = _make_calls(program, memo, number, rule, code, text)
            if outcome >= 0 or (outcome == _SUCCEEDED and depth == len(code.pattern)):
                return outcome
            may_go_on = outcome == _SUCCEEDED
            if may_go_on and rule.may_stray:
                may_go_on = _is_first_visit(program, memo, phrase, rule, cuts)
        if may_go_on and next_span(code, depth, text, cuts):
            phrase.depth = depth + 1
            cuts[depth + 2] = MISSING
        else:
            phrase.depth = depth - 1
    return _REFUSED


@jitable
def _make_calls(
    program: Program, memo: Memo, number: int, rule: CompiledRule, code: RuleCode, text: Array
) -> int:
    """Make the calls that have become ready. After a whole match, write the output too."""
    phrase = memo.phrases[number]
    writer = memo.writer[0]
    is_matched = phrase.depth == len(code.pattern)  # then the output follows the calls
    for index in range(rule.calls, rule.calls_end + 1 if is_matched else rule.calls_end):
        is_output = index == rule.calls_end
        if is_output:
            begin(writer, 0, rule.guards - rule.output)
            _begin_trace(memo, phrase, len(code.pattern))
        elif program.calls[index].ready == phrase.depth:
            begin(writer, program.calls[index].start, program.calls[index].end)
        else:
            continue
        outcome = _write(program, memo, number, code, text, is_output)
        if outcome != _SUCCEEDED:
            return outcome
        if is_output:
            phrase.output = store(memo, memo.buffer[: writer.size])
            phrase.written = writer.size
    return _SUCCEEDED


@jitable
def _write(
    program: Program, memo: Memo, number: int, code: RuleCode, text: Array, is_output: bool
) -> int:
    usage = memo.usage[0]
    phrase = memo.phrases[number]
    writer = memo.writer[0]
    while not usage.trouble:
        function = write_to_call(writer, memo.buffer, code, text, memo.stack[phrase.cuts :])
        if function == DONE:
            return _SUCCEEDED
        if function == OVERFLOW:
            usage.trouble = TOO_LONG
            break
        argument = memo.buffer[writer.argument : writer.size]
        if function < len(program.cases) and program.cases[function] != MISSING:
            for place, token in enumerate(argument):
                argument[place] = program.recased[program.cases[function], token]
            continue
        if len(argument) > len(text) and not usage.may_grow:
            break
        if is_about(memo, phrase, function, argument):
            break
        found = find(memo, function, argument, number)
        if found == MISSING:
            break
        callee = memo.phrases[found]
        if callee.written == NEW:
            return found
        phrase.is_tainted |= callee.written == IN_PROGRESS or callee.owner >= 0
        if callee.written < 0:
            break
        if is_output or writer.depth:
            answer(writer, memo.buffer, memo.arena, callee.output, callee.output + callee.written)
            usage.work += callee.written
        if is_output and usage.keeps_traces:
            _add_to_trace(memo, phrase, len(code.pattern), found)
    return _REFUSED


@jitable
def _begin_trace(memo: Memo, phrase: Phrase, symbols: int) -> None:
    if memo.usage[0].keeps_traces:
        phrase.trail = store(memo, memo.stack[phrase.cuts : phrase.cuts + symbols + 2])
        if not memo.usage[0].trouble:
            memo.arena[phrase.trail + symbols + 1] = 0


@jitable
def _add_to_trace(memo: Memo, phrase: Phrase, symbols: int, callee: int) -> None:
    usage = memo.usage[0]
    if usage.tokens == len(memo.arena):
        usage.trouble = FULL
    else:
        memo.arena[usage.tokens] = callee
        memo.arena[phrase.trail + symbols + 1] += 1
        usage.tokens += 1


@jitable
def _is_first_visit(
    program: Program, memo: Memo, phrase: Phrase, rule: CompiledRule, cuts: Array
) -> bool:
    """Partial matches are alike if they end at one place and agree on the values still needed."""
    key = mix(mix(mix(mix(0, phrase.stamp), phrase.place), phrase.depth), cuts[phrase.depth])
    for number in range(rule.variables, rule.variables_end):
        position = program.variables[number, POSITION]
        if position < phrase.depth <= program.needed_until[number]:
            key = mix(mix(key, cuts[position]), cuts[position + 1])
    index = slot(key, len(memo.dead_ends) - 1)
    is_first = memo.dead_ends[index] != key
    memo.dead_ends[index] = key
    return bool(is_first)


@jitable
def _settle(memo: Memo, number: int, has_output: bool) -> int:
    """Returns the caller.

    A tainted result depends on what was in progress, so only its own caller may use it. Where no
    call grows, a call that is shorter than its caller meets nothing that was in progress before.
    """
    usage = memo.usage[0]
    phrase = memo.phrases[number]
    if not has_output:
        phrase.written = FAILED
    usage.stack = phrase.cursors
    if phrase.is_tainted:
        is_apart = not usage.may_grow and is_longer(memo, phrase.caller, phrase.length)
        phrase.owner = NOBODY if phrase.caller == MISSING else phrase.caller
        if is_apart:
            phrase.owner = LONGER
    return int(phrase.caller)

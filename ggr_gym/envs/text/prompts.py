"""What a language model reads: the prompt for a grammar, and the request to revise any answer."""

import re

from ggr_gym.tasks.puzzles import Pairs
from ggr_gym.text import Tokens

_MISTAKES_SHOWN, _LONGEST_QUOTE = 6, 2000
_PAIR = re.compile(r"^([a-z0-9 ]+) => ([A-Za-z0-9 ]+)$", re.MULTILINE)
_TASK = """\
Write a grammar that turns each input below into its output. It will be tested on longer inputs.

A grammar has one rule on each line:
- `T(walk) = WALK` gives the output for one word.
- `T($x twice) = T($x) T($x)`: $x stands for one or more words, and T($x) for their output.
- `$x:word` stands for exactly one word, and `$x:word*` for any number, even none.
- After a line `class side = left right`, `$x:side` stands for one of those words.
- You may define functions, such as `Last($x:word* $a:word) = $a`, and nest calls: `Last(T($x))`.
{copying}Rules are tried from the top, and the first that fits gives the output.
Earlier variables take as many words as they can.

Pairs:
{pairs}

Answer with the grammar in a fenced code block."""
TAGS = """\
To ask, write each input as <ask>input</ask>. To check a draft on the pairs that you have, write
<try>draft</try>. A reply with neither is your answer."""


def prompt(shown: Pairs, may_copy: bool = False) -> str:
    lines = (f"{' '.join(text)} => {' '.join(output)}" for text, output in shown.items())
    copying = "- On the right, `$x` alone copies the words themselves.\n" if may_copy else ""
    return _TASK.format(pairs="\n".join(lines), copying=copying)


def pairs_in(text: str) -> dict[Tokens, Tokens]:
    """The pairs of a prompt, for an agent that is no language model."""
    found = _PAIR.findall(text.partition("\nAnswer with")[0])
    return {tuple(left.split()): tuple(right.split()) for left, right in found}


def revision(noun: str, answer: str, problems: list[str]) -> str:
    """The last answer, and what was wrong with it."""
    quoted = f"Your last {noun} was:\n```\n{_quoted(answer)}\n```"
    return f"{quoted}\n{mistakes(problems)}\nWrite a better one."


def mistakes(problems: list[str]) -> str:
    if not problems:
        return "It fits every pair that you have."
    lines = [f"- {_quoted(each)}" for each in problems[:_MISTAKES_SHOWN]]
    if len(problems) > _MISTAKES_SHOWN:
        lines.append(f"- and {len(problems) - _MISTAKES_SHOWN} more")
    return "\n".join(["Its mistakes:", *lines])


def experiments(inputs: str, queries: int) -> str:
    return f"Before you answer, you may ask for the outputs of {queries} more inputs. {inputs}"


def queries_in(text: str) -> tuple[int, str]:
    """The queries that are left and what inputs are made of, for an agent that is no model."""
    found = re.search(r"outputs of (\d+) more inputs.*: (.*)\.$", text, re.MULTILINE)
    return (int(found[1]), found[2]) if found else (0, "")


def _quoted(text: str) -> str:
    """Short, and within the observation's characters."""
    plain = re.sub(r"[^\n -~]", "?", text[:_LONGEST_QUOTE])
    return f"{plain}..." if len(text) > _LONGEST_QUOTE else plain

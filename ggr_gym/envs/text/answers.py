"""Finding the final answer in what a language model wrote."""

import re

_THOUGHT_BEGINS = re.compile(r"<think(?:ing)?>|\[think(?:ing)?\]", re.IGNORECASE)
_THOUGHT_ENDS = re.compile(r"</think(?:ing)?>|\[/think(?:ing)?\]", re.IGNORECASE)
_ANSWER_BEGINS = re.compile("<answer>", re.IGNORECASE)
_ANSWER_ENDS = re.compile("</answer>", re.IGNORECASE)
_BULLET = re.compile(r"^[ \t]{0,20}(?:[-*+•]|\d{1,3}[.)])[ \t]+", re.MULTILINE)
_COMMENT = re.compile(r"[ \t](?:#|//)(?:[ \t].*)?$", re.MULTILINE)
_CODE_SPAN = re.compile(r"^[ \t]{0,20}(`|\*\*)([^`\n]{1,500}?)\1[ \t]{0,20}$", re.MULTILINE)
_FENCE = re.compile(r"(`{3,}|~{3,})(?:[ \t]{0,20}[\w+-]{0,20}[ \t]{0,20}\n)?")  # and a language


def final_answer(text: str, answer_line: str) -> str:
    """What follows the thinking: in the last `<answer>` tags, in the last fence, or all of it.

    `answer_line` is a regular expression for the start of an answer's line.

    >>> final_answer("<think>```a```</think> Try:\\n```ggr\\nb\\n```\\nDone.", "[ab]")
    'b'
    """
    text = _THOUGHT_ENDS.split(text.replace("\r\n", "\n"))[-1]
    text = _THOUGHT_BEGINS.split(text)[0]
    _, *tagged = _ANSWER_BEGINS.split(text)
    answers = [each for part in tagged if (each := _ANSWER_ENDS.split(part)[0]).strip()]
    block = _last_block(answers[-1] if answers else text, answer_line)
    return _undecorated(block).strip()


def _undecorated(block: str) -> str:
    """Without the bullets, numbers, trailing comments and emphasis of a list in Markdown."""
    return _CODE_SPAN.sub(r"\2", _COMMENT.sub("", _BULLET.sub("", block)))


def _last_block(text: str, answer_line: str) -> str:
    pieces = _FENCE.split(text)
    stretches, marks = pieces[::2], pieces[1::2]
    blocks = stretches[1::2]
    are_paired = marks[::2] == marks[1::2] and all(map(str.strip, blocks))
    if not are_paired:  # a mark is stray, or fences nest, so the content must tell
        line = re.compile(rf"^[ \t]*(?:{answer_line})", re.MULTILINE)
        blocks = list(filter(line.search, stretches)) or list(filter(str.strip, blocks))
    return blocks[-1] if blocks else text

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
_BOX = "\\boxed{"
_LATEX = {
    r"\\(?:begin|end)\{\w{1,20}\*?\}(?:\{[lcr]{1,5}\})?|\\(?:text|math)\w{0,4}(?=\{)": "",
    r"\\\\|\\newline|(?<!\\)[,;]": "\n",
    r"\\(?:to|[Rr]ightarrow|longrightarrow|mapsto|implies)\b": "->",
    r"\\(?:varepsilon|epsilon|emptyset|varnothing|left|right)\b|[{}]": "",
    r"&(?= ?(?:->|=))|(?m:^ *&)": "",  # which only aligns
    r"\\(?:land|wedge)\b": "&",
    r"\\[ ,;:]|\\q?quad|~": " ",
    r"\\(?=[$&_])": "",
}


def final_answer(text: str, answer_line: str) -> str:
    """What follows the thinking: in the last `<answer>` tags, fence or `\\boxed{}`, or all of it.

    `answer_line` is a regular expression for the start of an answer's line.

    >>> final_answer("<think>```a```</think> Try:\\n```ggr\\nb\\n```\\nDone.", "[ab]")
    'b'
    """
    said = without_thinking(text)
    _, *parts = _ANSWER_BEGINS.split(said)
    answers = [each for part in parts if (each := _ANSWER_ENDS.split(part)[0]).strip()]
    said = answers[-1] if answers else said
    _, box, boxed = said.rpartition(_BOX)
    if box and len(_FENCE.findall(boxed)) < 2:  # no block follows it
        return _undecorated(_without_latex(_up_to_its_brace(boxed))).strip()
    return _undecorated(_last_block(said, answer_line)).strip()


def without_thinking(text: str) -> str:
    said = _THOUGHT_ENDS.split(text.replace("\r\n", "\n"))[-1]
    return _THOUGHT_BEGINS.split(said)[0]


def _up_to_its_brace(text: str) -> str:
    depth = 1
    for brace in re.finditer("[{}]", text):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return text[: brace.start()]
    return text


def _without_latex(text: str) -> str:
    for command, plain in _LATEX.items():
        text = re.sub(command, plain, text)
    return text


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


def tagged(text: str, tag: str) -> list[str]:
    """What stands in each pair of these tags, after the thinking."""
    _, *parts = without_thinking(text).split(f"<{tag}>")
    return [part.partition(f"</{tag}>")[0] for part in parts if f"</{tag}>" in part]

"""The pages of the Open ids."""

from typing import Any

from ggr_gym.envs.core.page_layout import Action, Columns, Family, Key, Layout
from ggr_gym.envs.open_cascades import moves as cascades
from ggr_gym.envs.open_dfas import moves as acceptors
from ggr_gym.envs.open_grammars import moves as sketches
from ggr_gym.rules.grammar_tables import table

_RANGE = "With a range, such as `(4, 8)`, each problem draws its own, within fixed spaces."
_LEGAL = "is_legal", "The mask. An illegal action's other hints are 0."


def _columns(*named: tuple[str, str]) -> Columns:
    return dict(enumerate(named))


def _cascades(dynamics: Any) -> Layout:
    actions = [
        Action("apply", cascades.OFFERED, "Adds proposal i to the cascade."),
        Action(
            "end", 1, "Ends the side that is being spelled. After the second, the rule is added."
        ),
        Action(
            "spell",
            dynamics.source.problems.letters,
            "Adds letter i + 1 to that side. A third letter ends it.",
        ),
    ]
    rule = "Three letters to replace, and three to put in their place."
    status = _columns(
        ("used", "Rules so far."),
        ("left", "Rules that may still be added."),
        ("side", "1 while a rule's second side is being spelled."),
        ("edits", "The sum of the words' edit distances from their outputs."),
        ("wrong", "Words that are not yet their output."),
        ("runs", "Unbroken runs of those edits."),
    )
    hints = _columns(
        ("is_legal", "The mask."),
        ("spells", "1 for `end` and `spell`, which have no further hints."),
        ("source_size", "Letters that the proposal replaces."),
        ("target_size", "Letters that it writes."),
        ("changed", "Words that it changes."),
        ("worsened", "Those that it takes further from their output."),
        ("edits", "What it adds to `edits` of `status`."),
        ("wrong", "What it adds to `wrong`."),
        ("runs", "What it adds to `runs`."),
    )
    keys = {
        "inputs": Key("A row for each pair."),
        "outputs": Key("What each should become."),
        "words": Key("What each has become so far."),
        "rules": Key(f"The cascade so far, and the rule that is being spelled. {rule}"),
        "proposals": Key(
            "Rules that bring some word nearer to its output, in the order of their finding. If "
            "there are too many, those that lower `edits` + `wrong` + `runs` most."
        ),
        "status": Key("How far the episode has come.", status),
        "hints": Key("A row for each action.", hints),
    }
    about = "Any rule can be spelled. One that would make a word pass `width` does nothing."
    return Layout(about, actions, "Letters are numbered from 1, and 0 pads.", keys)


CASCADES = Family(
    "An episode builds an ordered list of replacements that turns inputs into outputs, as sound "
    "changes do. A rule replaces 1 to 3 letters by 0 to 3, everywhere, as `str.replace` does. Half "
    "of the hidden rules apply where earlier ones have made or spoilt a site. None can be left "
    "out, and no more are allowed.",
    _cascades,
    reward="A rule earns the fall in the words' edit distance, as a share of that at the start.",
    end="An episode ends when every pair fits, or no rule is left.",
    metrics={
        "is_success": "Every pair fits.",
        "score": "1 if every pair fits, and otherwise 0.",
        "held_out_accuracy": "The share of 100 new words that come out as the hidden rules say.",
    },
    arguments={
        "task": "`endless`, or a list of your own problems, each a list of pairs of strings. Those "
        "are the same in every split, and have no expert and no held-out words.",
        "width": "The most letters of a word, at any point; at most 64.",
        "pairs": "At most 200. An input has 2 to 6 letters.",
        "rules": "Those of the hidden cascade, and those allowed; at most 50. More are harder. "
        f"{_RANGE}",
        "letters": "The size of the alphabet, from 3 to 52. With fewer, rules interact more.",
    },
)


def _acceptors(dynamics: Any) -> Layout:
    choices = dynamics.source.most_states + 1
    actions = [
        Action("keep", 1, "The heaviest frontier state becomes a state of the DFA."),
        Action("merge", choices - 1, "It is merged into kept state i."),
        Action(
            "others",
            (acceptors.OFFERED - 1) * choices,
            "The same, for each further row of `frontier`.",
        ),
    ]
    arcs = _columns(
        ("a", "The kept state that the first letter leads to; −2 for a frontier state; or −1."),
        ("b", "The same for the second letter."),
        ("label", "1 accepts, 0 rejects, and −1 is unknown."),
    )
    status = _columns(
        ("steps", "Actions so far."),
        ("kept", "States so far."),
        ("merged", "Strings that have been merged with another."),
        ("accepted", "Strings with the label 1."),
    )
    hints = _columns(
        _LEGAL,
        ("keeps", "1 if it keeps."),
        ("accepts", "Accepted strings that the merge joins with another."),
        ("rejects", "Rejected strings that it joins."),
        ("overlap", "Nodes that it joins."),
        ("weight", "Strings that pass through the frontier state."),
        ("choices", "That state's legal merges."),
        ("lead", "`accepts` + `rejects`, less that of the state's best other merge."),
        ("arrivals", "Arcs that already lead to the kept state."),
    )
    frontier = _columns(("state", "The kept state before it, or −1."), ("letter", "0 or 1."))
    keys = {
        "strings": Key("A row for each. The letters are 1 and 2, and 0 pads."),
        "labels": Key("1 for each string that is accepted."),
        "arcs": Key("A row for each kept state. The start is state 0.", arcs),
        "frontier": Key(
            "The frontier states that most strings pass through, heaviest first.", frontier
        ),
        "status": Key("How far the episode has come.", status),
        "hints": Key("A row for each action.", hints),
    }
    return Layout("A merge that joins two different labels is masked.", actions, "", keys)


ACCEPTORS = Family(
    "An episode merges the tree of some labelled strings into a DFA, as in Abbadingo One (Lang, "
    "Pearlmutter and Price 1998). For a size n, the hidden DFA is what the start reaches of 5n/4 "
    "states with random arcs and labels, at a depth of 2 log₂ n − 2. Strings have up to "
    "2 log₂ n + 3 letters, and are all equally likely. A *frontier* state is a successor of a kept "
    "one. A merge also merges successors.",
    _acceptors,
    reward="A merge earns the share of the strings that it joins with another.",
    end="""An episode ends when no frontier state is left, or when 5n/4 states are kept and
        no merge on offer is legal. A new string that ends in no labelled state gets the label
        that is commoner in training.""",
    metrics={
        "is_success": "The accuracy is at least 99%.",
        "accuracy": "On 1,800 new strings.",
        "states": "Those that were kept.",
        "score": "The accuracy, scaled so that the commoner label, or anything worse, gets 0.",
    },
    arguments={
        "states": f"The size n, from 4 to 128. {_RANGE} The strings are then those of the largest.",
        "strings": "Fewer are harder. The default follows the size: 607 for 32, and for 64 the "
        "1,521 of Abbadingo's sparsest sample.",
        "early_stop": "End as soon as 5n/4 states are kept.",
    },
)


def _grammars(dynamics: Any) -> Layout:
    rows = dynamics.state.grammars.shape[1]
    actions = [
        Action("wait", 1, "Changes nothing."),
        Action("stop", 1, "Ends the episode. It is legal when every pair fits."),
        Action("accept", sketches.OFFERED, "Proposal i becomes the grammar."),
        Action("empty", 1, "Empties the right side of the selected row."),
        Action("promote", 1, "The selected operator is tried before all others."),
        Action("toggle", 1, "The selected word joins the class, or leaves it."),
        Action(
            "reshape",
            table.OPERATOR_SHAPES,
            "The selected operator gets shape i. A new one is tried last, and writes its parts and "
            "its word's output in their order.",
        ),
        Action("select", rows, "Selects row i."),
        Action(
            "append",
            table.SYMBOLS + dynamics.source.symbols,
            "Appends item i to the selected right side.",
        ),
    ]
    shapes = ", ".join(f"{n} `{each}`" for n, each in enumerate(table.PATTERNS) if each)
    items = "0 `T($x)`, 1 `T($y)`, 2 `$x`, 3 `$y`, or 4 + a symbol."
    rule = _columns(
        ("shape", f"0 unused, {shapes}. w is the row's word, and a capital is one of the class."),
        ("rank", "Operators are tried in this order, and then the last row."),
        ("in_class", "For a word alone, 1 if it is in the class."),
        ("size", "The items of the right side."),
        *((f"item_{n}", "The next item." if n else items) for n in range(table.MOST_ITEMS)),
    )
    status = _columns(
        ("left", "Steps that are left."),
        ("selected", "The row that edits by hand apply to."),
        ("wrong", "Pairs that do not fit."),
        ("error", "Their part of the description length."),
        ("size", "The grammar's symbols."),
    )
    hints = _columns(
        _LEGAL,
        ("waits", "1 for `wait`."),
        ("stops", "1 for `stop`."),
        ("by_hand", "1 for the actions after `accept`, which have no further hints."),
        ("change", "What a proposal adds to the description length."),
        ("growth", "What it adds to `size`."),
        ("mended", "Pairs that it makes right."),
        ("spoilt", "Pairs that it makes wrong."),
        ("new_rules", "Operators that it adds."),
    )
    keys = {
        "inputs": Key("A row for each pair."),
        "outputs": Key("The output of each."),
        "grammar": Key(
            "Three rows for each word: the word alone, and two uses as an operator. The last row "
            "is `T($x $y)`. At first no word writes anything.",
            rule,
        ),
        "proposals": Key(
            "Revised grammars, one below the other. Each step draws up to 32 random revisions, "
            "and offers those that are not far worse."
        ),
        "status": Key("How far the episode has come.", status),
        "hints": Key("A row for each action.", hints),
    }
    about = "Words are numbered from 0, the other output symbols follow them, and −1 pads."
    return Layout("Edits by hand reach any grammar.", actions, about, keys)


GRAMMARS = Family(
    "An episode revises a whole grammar to fit a few pairs, each with at least two operators. No "
    "word is given, and no phrase is shown alone. Right sides have up to 7 items, and may repeat, "
    "drop or copy a variable. Patterns may have adjacent variables or a class, and a word may have "
    "two uses. Splits differ in their rules' shapes, so no renaming turns a test grammar into one "
    "of training. In `novel`, each grammar has a pattern that no other split shows.",
    _grammars,
    reward="""A step earns the fall in the description length, as a share of that at the start.
        A symbol of the grammar costs 6. A wrong pair costs 10 · (1 + e)^0.6, rounded, where e
        insertions and deletions would put it right.""",
    end="An episode ends with `stop`, or after `steps` steps.",
    metrics={
        "is_success": "Every pair fits.",
        "score": "Exact match on 32 new inputs, with two operators more.",
    },
    arguments={
        "split": "`train`, `validation`, `test` or `novel`.",
        "words": "The most primitives, and the most operator words; from 3 to 16. There are at "
        f"least two thirds as many of each. {_RANGE}",
        "pairs": "At least four times `words`, and at most 256.",
        "depth": "An input has this many operators or one more; at most 4. More are harder.",
        "steps": "The most in an episode.",
    },
)

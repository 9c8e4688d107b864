"""Grammar induction with `nested=True`: a script plays the actions that write PCFG SET's grammar.

The script knows the rules. It shows what the actions can express, and learns nothing.
"""

from typing import Any

import gymnasium as gym

from ggr_gym import Grammar, Rule
from ggr_gym.rules.engine.deriver import Deriver
from ggr_gym.tasks.pcfg_set import BINARY, LETTERS, UNARY
from span_plans import Planner

CLASSES = {"letter": LETTERS, "unary": list(UNARY), "binary": list(BINARY)}
RULES = """
    T(copy $x:letter+) = $x
    T(repeat $x:letter+) = $x $x
    T(echo $x:letter+ $y:letter) = $x $y $y
    T(shift $x:letter $y:letter+) = $y $x
    T(swap_first_last $x:letter $y:letter) = $y $x
    T(swap_first_last $x:letter $y:letter+ $z:letter) = $z $y $x
    T(reverse $x:letter $y:letter) = $y $x
    T(reverse $x:letter $y:letter+) = T(reverse $y) $x
    T(append $x:letter+ , $y:letter+) = $x $y
    T(prepend $x:letter+ , $y:letter+) = $y $x
    T(remove_first $x:letter+ , $y:letter+) = $y
    T(remove_second $x:letter+ , $y:letter+) = $x
    T($x:unary $y) = T($x T($y))
    T($x:binary $y:letter+ , $z) = T($x $y , T($z))
    T($x:binary $y , $z) = T($x T($y) , $z)
"""


def play() -> tuple[Grammar, dict[str, Any]]:
    sizes: dict[str, Any] = {"max_input": 24, "max_output": 96, "max_words": 24, "max_literals": 24}
    task: dict[str, Any] = {"task": "pcfg-set", "split": "test", "grammars": 1, "examples": 1000}
    env: Any = gym.make(
        "GGRGrammarInduction-v0",
        cursor=False,
        nested=True,
        classes=CLASSES,
        attempts=256,
        **task,
        **sizes,
    ).unwrapped
    env.reset(seed=0)
    rules = [Rule.parse(line, CLASSES) for line in RULES.strip().split("\n")]
    deriver = Deriver(rules, format=2)
    dynamics = env.dynamics
    done = False
    while not done:
        number, assignment = deriver.claim(dynamics.target_pair()[0]) or (0, {})
        for action in Planner(dynamics, dynamics.target()).plan(rules[number], assignment) or ():
            _, _, done, _, info = env.step(action)
    return dynamics.grammar(), info


if __name__ == "__main__":
    grammar, info = play()
    print(*grammar, f"held-out accuracy {info['held_out_accuracy']:.0%}", sep="\n")

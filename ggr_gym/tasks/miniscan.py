"""MiniSCAN, from Lake, Linzen and Baroni, "Human few-shot learning of compositional instructions"
(2019). The instructions are the ones that their experiment used; the grammar gives the outputs.
"""

from ggr_gym.rules.grammar import Grammar
from ggr_gym.tasks.task import Language
from ggr_gym.text import split

GRAMMAR = Grammar.parse("""
    T($x kiki $y) = T($y) T($x)
    T($u:word blicket $v:word) = T($u) T($v) T($u)
    T($u:word fep) = T($u) T($u) T($u)
    T(dax) = RED
    T(lug) = BLUE
    T(wif) = GREEN
    T(zup) = YELLOW
""")

_STUDY = """dax, lug, wif, zup, lug fep, dax fep, lug blicket wif, wif blicket dax, lug kiki wif,
    dax kiki lug, lug fep kiki wif, wif kiki dax blicket lug, lug kiki wif fep,
    wif blicket dax kiki lug"""
_QUERIES = """zup fep, zup blicket lug, dax blicket zup, zup kiki dax, wif kiki zup,
    zup fep kiki lug, wif kiki zup fep, lug kiki wif blicket zup, zup blicket wif kiki dax fep,
    zup blicket zup kiki zup fep"""


def miniscan() -> Language:
    return Language.derive(GRAMMAR, map(split, _STUDY.split(",")), map(split, _QUERIES.split(",")))

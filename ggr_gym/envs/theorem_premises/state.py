"""What an episode holds beside its observation, and the numbers of its actions."""

from ggr_gym.compilation.records import Record

# Action 1 + i picks candidate i.
SUBMIT, FIRST_PICK = range(2)


class Episode(Record):
    problem: int  # the number of its theorem
    picks: int  # so far
    is_success: bool  # the judge found that the picks prove the theorem
    recall: float  # the largest share of a known proof that the picks hold
    score: float  # 1 for a success, and otherwise 0

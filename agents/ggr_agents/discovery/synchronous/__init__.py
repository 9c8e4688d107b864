"""Learning a weighted grammar whose rules combine: a synchronous grammar, induced by compression.

`learner` has the steps in order. Each of the other modules is one of them.
"""

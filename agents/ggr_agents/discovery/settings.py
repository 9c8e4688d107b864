"""Every setting of discovery. One set serves all data."""

# What is learned from.
LONGEST_INPUT, LONGEST_OUTPUT = 64, 512
"""Tokens. A longer pair counts in the accuracy, but only an edit is learned from it."""
LONGEST_EDIT = 1000
"""Characters, on either side of a pair from which an edit is learned."""
SAMPLE = 1000
"""Pairs that rules are first fitted to. Mistakes among the others join them."""
SIGHTINGS = 6
"""The count that is enough to go on. The sample shows each token this often, if the data does."""
REFITS = 3
"""Times that mistakes may join the sample."""
SET_ASIDE = 0.1
"""The share of the pairs on which accuracy is estimated, up to `SAMPLE` of them."""
FEW_PAIRS = 50
"""With fewer, the estimate is by cross-validation, and none is taken for an exception."""
LOST, FAR_SHORTER = 0.1, 2 / 3
"""A candidate that is wrong on this share more of the pairs wins only at that share of the cost."""

# How long to search.
SOLVED = 0.03
"""A grammar ends the search if it costs this share of listing the pairs, and has no mistake."""
FEW_RULES = 3
"""So does one of this many rules, if it halves that cost."""
FINISHING = 3e-6
"""Seconds of a time limit that are kept back for each token of the data, to list what is left."""
WITHIN_REACH = 2.5
"""A candidate is worked on only while it costs at most this many times the best."""
PATIENCE = 5
"""Rounds of proposals that may fail in a row. Twice as many may be spent out of reach."""
BRIEF_BUDGET = 1000
"""Rules that may be scored to learn whether a grammar of phrases grows at once."""
TARGETS = 4
"""Mistakes for which rules are proposed in a round."""
RULES_PER_TARGET = 24
"""Rules proposed for one mistake."""
EFFORT = 120_000_000
"""Steps of derivation in all, after which no candidate is polished or mended."""
MAX_STEPS = 20_000
"""Of derivation, for one input. Past that a candidate has made a mistake."""

# Editing strings.
EDIT_PAIRS = 6
"""Pairs that an edit is first learned from."""

# Sound laws.
FEW_WORDS = 20
"""With fewer pairs, no sound laws are sought."""
REGULAR = 0.6
"""The share of the words that the laws must get right, for the search to end with them."""

# Annealing a whole grammar.
COMPRESSED = 0.15
"""A grammar that costs this share of listing the pairs is not sought anew by annealing."""
TABLE_WORDS, TABLE_PAIRS = 40, 64
"""The most words for which that is tried, and the pairs that it is given, or three for a word."""
ROUND = 5000
"""Grammar tables that are judged for each word, before the best is offered."""
BRIEFLY, AT_LENGTH = (1, 8), (8, 40)
"""Rounds: those after which it gives up on a grammar table that is mostly wrong, and the most."""
FEW_FOR_A_PRIOR = 256
"""The most pairs on which annealing comes before the strategies that need many."""
ANNEALED = 0.3
"""An annealed grammar with no mistake ends the search at this share of the cost of listing."""

# Grammars with weights.
WEIGHTED_SAMPLE = 3000
"""Pairs that such a grammar is learned from. Those with rare tokens join them."""
WEIGHTED_TOKENS = 4000
"""The most distinct tokens in that sample. The tables of the alignment grow with its square."""
WEIGHTED_BATCH = 600
"""Pairs that are cut into pieces at a time."""
WEIGHTED_SLOTS = 2000
"""The learner gives up on data whose pieces have more variables in all."""
LONGEST_SEQUENCE = 16
"""Tokens in an output that it learns from, if any span may be a term."""
PROBATION = 200
"""Pairs that ordered rules must halve, to be sought further once a weighted grammar is ahead."""
AHEAD = 0.2
"""The share of the pairs set aside that a weighted grammar must get right, to be ahead."""

# Inferring phrases.
RELIABLE = 0.95
"""The share of cases in which a thing must hold to count as "always"."""
MOSTLY = 0.8
"""The share that counts as "mostly": of an output's uses by its words, or of pairs that align."""
SURPRISE = 5.0
"""Nats by which a word and an output must occur together more than by chance."""
LONGEST_WORD = 4
"""Tokens in an entry of the lexicon, and in what one token writes."""
LONGEST_PATTERN = 7
"""Symbols in a pattern that is cut from longer ones."""
SHORTLIST = 24
"""Candidates that are scored exactly, after a quick ranking."""
NOTABLE = 0.025
"""The share of the pairs whose templates a phrase must make like others."""
PARTS = 400
"""The most common parts of templates, which are tried as phrases."""
TEMPLATES = 128
"""Data that needs more has no phrase structure worth reading off."""
MERGES = 400
"""Trials at making two functions one."""

# Rules in context.
WINDOW = 6
"""Tokens that a rule may look at on each side."""
CONDITIONS = 6
"""The most that one rule has."""
BEAM = 4
"""Partial rules that are kept as conditions are added, and new rules that are sought at a time."""
CONDITION_PRICE = 0.12
"""Mistakes that one symbol of a condition must save."""
KNOWN_TOKENS = 128
"""The most frequent tokens, of which conditions and classes are made."""
OFTEN = 0.2
"""The share that counts as "often": for a token to be a copy, an ending lost, or a word common."""
MISSED = 0.3
"""The harm of a rule's wrong answer where the answer was wrong before, beside that of a new one."""
RISK = 0.05
"""The chance of a wrong answer that a rule may run, for each site that confirms it."""
CONDITION_SIZES = {"at": 1, "tags": 1, "tag": 1.5, "ending": 2, "nearest": 3, "anywhere": 8}
"""The symbols at which each kind of condition is priced."""
SKIPPED, DISTANT = 2.5, 0.2
"""More symbols, for each token that a condition skips, and each that it lies from the cursor."""

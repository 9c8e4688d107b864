# SelfImitation on the Medium level: from reward alone, with no hints.
env: GGRGrammarInduction-Medium-v0
network: {width: 32, depth: 3}
steps: 1000000
algorithm: self-imitation
curriculum:
  # Its reward favours the more general rule, where a grammar's is the same for both.
  - {env: GGRRuleSearch-Medium-v0, steps: 800000}
validation:
  every: 200000
  episodes: 64

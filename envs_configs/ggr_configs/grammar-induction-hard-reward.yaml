# SelfImitation on the Hard level: from reward alone, with no hints.
env: GGRGrammarInduction-Hard-v0
network: {width: 32, depth: 3}
steps: 1600000
start: rule-search-hard-reward  # which learned from reward alone too
algorithm: self-imitation
self_imitation: {learning_rate: 0.001, exploration: 0}
validation:
  every: 200000
  episodes: 64

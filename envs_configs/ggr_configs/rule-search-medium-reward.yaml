# SelfImitation on the Medium level: from reward alone, with no hints.
env: GGRRuleSearch-Medium-v0
network: {width: 32, depth: 3}
steps: 1000000
algorithm: self-imitation
validation:
  every: 200000
  episodes: 256

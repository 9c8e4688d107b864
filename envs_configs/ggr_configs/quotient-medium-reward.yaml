# SelfImitation on the Medium level: from reward alone, with no hints.
env: GGRQuotient-Medium-v0
network: {width: 32, depth: 2}
steps: 800000
algorithm: self-imitation
validation:
  every: 100000
  episodes: 256

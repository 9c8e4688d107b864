# SelfImitation on the Hard level: from reward alone, with no hints.
env: GGRRuleSearch-Hard-v0
network: {width: 32, depth: 3}
steps: 13000000
algorithm: self-imitation
self_imitation: {exploration: 0.05}
curriculum:
  - {env_args: {withheld: 0.0}, until: 0.55, steps: 700000}
  - {env_args: {withheld: 0.4}, until: 0.48, steps: 800000}
validation:
  every: 1000000
  episodes: 256

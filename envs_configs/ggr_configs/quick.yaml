# What `make run` trains: Medium rule search from reward alone, in under a minute.
env: GGRRuleSearch-Medium-v0
steps: 400000
algorithm: self-imitation
validation:
  every: 50000
  episodes: 128

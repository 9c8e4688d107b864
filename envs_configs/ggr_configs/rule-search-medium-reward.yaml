# Gives the shipped `self-imitation` agent of this rung, from reward alone.
env: GGRRuleSearch-Medium-v0
network: {width: 32, depth: 3}
steps: 1600000
algorithm: self-imitation
validation:
  every: 200000
  episodes: 256

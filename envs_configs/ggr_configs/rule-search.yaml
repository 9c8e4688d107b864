# Gives the shipped rule-search policy. It sees random grammars only.
env: GGRRuleSearch-v0
env_args:
  task: random
  grammars: 500
network:
  width: 32
steps: 1000000
ppo:
  entropy: 0.03
validation:
  every: 100000

# A hinted policy that is good enough to recover SCAN, in about a minute.
env: GGRRuleSearch-v0
env_args:
  task: random
  grammars: 200
steps: 400000
ppo:
  entropy: 0.03
validation:
  every: 50000

# The policy of `ggr discover --agent policy`. It writes rules with the span actions.
env: GGRRuleSearch-v0
env_args:
  cursor: false
  scaled: false
  reward: relative
  grammars: 500
  pairs: 4
  max_variables: 4
network:
  width: 32
steps: 1000000
ppo:
  entropy: 0.03
validation:
  every: 100000

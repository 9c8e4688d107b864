# Gives the shipped premise-selection policy. It sees generated knowledge bases only.
env: GGRPremiseSelection-v0
env_args:
  task: mixed
  questions: 80000
  lengths: [1, 8]
  constants: 13
  extra_premises: 8
  invalid: 0.4
  hints: false
steps: 1200000
ppo:
  envs: 256
  rollout_steps: 8
  epochs: 1
  learning_rate: 0.02
validation:
  episodes: 1024
# Always refusing, and never refusing, are both hard to leave.
collapse:
  floors: {proved: 0.1, refused: 0.15}

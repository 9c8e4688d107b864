# Implications with proofs of up to 5 steps, in about a minute.
env: GGRPremiseSelection-v0
env_args:
  task: implications
  questions: 20000
  lengths: [1, 5]
  constants: 9
  extra_premises: 5
  invalid: 0.4
  hints: false
steps: 200000
ppo:
  envs: 256
  rollout_steps: 8
  epochs: 1
  learning_rate: 0.02
validation:
  every: 25000
collapse:
  floors: {proved: 0.3, refused: 0.25}
  after: 50000

format: 1
env: GGRPremiseSelection-v0
env_args:
  task: mixed
  questions: 20
  lengths:
  - 1
  - 5
  constants: 9
  extra_premises: 8
  invalid: 0.4
  hints: false
network: {}
steps: 16
seed: 0
device: auto
threads: 1
ppo:
  envs: 4
  rollout_steps: 4
  batch_size: 8
  epochs: 1
  learning_rate: 0.025
  gamma: 1.0
  gae_lambda: 0.95
  entropy: 0.03
  clip: 0.2
validation:
  every: 25000
  episodes: 4
collapse:
  floors:
    proved: 0.3
    refused: 0.2
  after: 50000

# Gives the shipped state-merging policy. It sees random machines only.
env: GGRQuotient-v0
env_args:
  task: mixed
  machines: 4500
  states: [3, 4, 6, 8, 10, 14]
  inputs: [2, 3, 5, 8, 10]
  outputs: [2, 3, 5, 8]
  traces: [30, 60, 100, 200, 400]
  max_length: 12
  noise: [0, 0, 0.02, 0.04]
  max_kept: 40
steps: 1500000
ppo:
  gamma: 0.95
  gae_lambda: 0.9
  entropy: 0.001
validation:
  every: 250000
  episodes: 384

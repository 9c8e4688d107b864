# The policy of `ggr quotient`. It sees random machines only.
env: GGRQuotient-v0
env_args:
  folded: false
  scaled: false
  task: mixed
  machines: 3000
  states: [4, 6, 8, 12, 16]
  inputs: [2, 3, 5, 8, 10]
  outputs: [2, 3, 5, 8]
  traces: [50, 100, 200, 400, 800]
  max_length: 12
  noise: [0, 0, 0, 0.02, 0.04]
  max_kept: 40
  error_price: 4
steps: 1500000
ppo:
  envs: 64
  rollout_steps: 128
  batch_size: 1024
  gamma: 0.99
  entropy: 0.0005
validation:
  every: 250000
  episodes: 384

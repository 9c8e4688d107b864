# Imitation and MaskablePPO on generated libraries of first-order theorems.
env: GGRTheoremPremises-v0
env_args:
  libraries: 16
network: {width: 32, depth: 1}
steps: 80000
imitation:
  steps: 60000
  envs: 128
  batch_size: 64
  learning_rate: 0.004
  own_actions: 0.5
ppo:
  envs: 64
  rollout_steps: 32
  batch_size: 256
  epochs: 1
  learning_rate: 0.001
  entropy: 0
validation:
  every: 30000
  episodes: 256

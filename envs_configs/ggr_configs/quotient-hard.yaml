# Imitating the expert on the Hard level, and then a little MaskablePPO.
env: GGRQuotient-Hard-v0
network: {width: 32, depth: 2}
steps: 120000
imitation:
  steps: 100000
  batch_size: 128
  learning_rate: 0.003
ppo:
  envs: 128
  rollout_steps: 16
  batch_size: 512
  epochs: 1
  learning_rate: 0.0001
  entropy: 0
validation:
  every: 50000
  episodes: 256

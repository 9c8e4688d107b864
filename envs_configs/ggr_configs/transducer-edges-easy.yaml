# MaskablePPO on the Easy level's hints.
env: GGRTransducerEdges-Easy-v0
steps: 100000
ppo:
  envs: 64
  rollout_steps: 16
  batch_size: 256
  gamma: 0.95
validation:
  every: 50000
  episodes: 256

# MaskablePPO on the default id's hints: a policy that fills in edges.
env: GGRTransducerEdges-v0
steps: 200000
ppo:
  envs: 64
  rollout_steps: 16
  batch_size: 256
  gamma: 0.95
validation:
  every: 50000
  episodes: 256

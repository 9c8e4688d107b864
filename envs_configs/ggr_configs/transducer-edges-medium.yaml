# Imitating the expert on the Medium level, and then a little MaskablePPO.
env: GGRTransducerEdges-Medium-v0
network: {width: 32, depth: 2}
steps: 50000
imitation:
  steps: 40000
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
  every: 20000
  episodes: 256

# Imitating the expert on the Medium level, and then a little MaskablePPO.
env: GGRPremiseSelection-Medium-v0
network: {width: 48, depth: 5}
steps: 130000
imitation:
  steps: 120000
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
  every: 60000
  episodes: 256

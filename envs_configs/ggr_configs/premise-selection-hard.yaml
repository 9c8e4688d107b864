# Imitating the expert on the Hard level, and then a little MaskablePPO.
env: GGRPremiseSelection-Hard-v0
network: {width: 48, depth: 5}
steps: 440000
imitation:
  steps: 400000
  batch_size: 128
  learning_rate: 0.003
  own_actions: 0.5
ppo:
  envs: 128
  rollout_steps: 16
  batch_size: 512
  epochs: 1
  learning_rate: 0.0001
  entropy: 0
validation:
  every: 200000
  episodes: 256

# Imitating the expert on the Medium level, and then a little MaskablePPO.
env: GGRGrammarInduction-Medium-v0
network: {width: 32, depth: 3}
steps: 160000
imitation:
  steps: 150000
  envs: 64
  batch_size: 256
  learning_rate: 0.003
ppo:
  envs: 128
  rollout_steps: 16
  batch_size: 512
  epochs: 1
  learning_rate: 0.0001
  gamma: 0.9
  entropy: 0
validation:
  every: 75000
  episodes: 64

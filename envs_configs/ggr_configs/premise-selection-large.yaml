# A large network for the Hard rung, sized for a GPU. No result has been measured with it.
env: GGRPremiseSelection-Hard-v0
network: {width: 192, depth: 10}
steps: 30000000
imitation:
  steps: 20000000
  envs: 2048
  batch_size: 2048
  learning_rate: 0.001
  own_actions: 0.5
ppo:
  envs: 1024
  rollout_steps: 16
  batch_size: 2048
  epochs: 1
  learning_rate: 0.0001
  entropy: 0
validation:
  every: 1000000
  episodes: 256

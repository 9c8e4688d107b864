# Stable-Baselines3's PPO("MultiInputPolicy", envs), which ignores masks. For the ids with hints.
algorithm: stable_baselines3:PPO
steps: 300000
envs: 32
settings:
  n_steps: 64
  batch_size: 256
  n_epochs: 4
  learning_rate: 0.001
  gamma: 0.95
  ent_coef: 0.01

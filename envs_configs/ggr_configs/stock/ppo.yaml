# Stable-Baselines3's PPO("MultiInputPolicy", envs), and MaskablePPO. For the ids with hints.
envs: 32
settings:
  n_steps: 64
  batch_size: 256
  n_epochs: 4
  learning_rate: 0.001
  gamma: 0.95
  ent_coef: 0.01
by_id:
  # Every setting at its default, as in the README.
  GGRRuleSearch-v0: {envs: 1, settings: {}}

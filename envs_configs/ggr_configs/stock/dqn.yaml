# Stable-Baselines3's DQN("MultiInputPolicy", envs), which ignores masks. For every Easy level.
envs: 32
settings: &usual
  buffer_size: 100000
  learning_starts: 5000
  batch_size: 128
  train_freq: 1
  learning_rate: 0.001
  gamma: 0.9
  target_update_interval: 2000
  exploration_fraction: 0.3
  exploration_final_eps: 0.05
by_id:
  # Its episodes are long, and a rule should answer for its own reward.
  GGRGrammarInduction-Easy-v0:
    settings: {<<: *usual, gamma: 0.8, learning_rate: 0.0005}

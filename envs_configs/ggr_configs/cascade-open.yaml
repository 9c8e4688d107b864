# SolverImitation: a ranking for the beam over cascades, from reward alone.
env: GGRCascade-Open-v0
network: {name: cascade-guide, width: 32}
steps: 200000
algorithm: solver-imitation
solver_imitation: {envs: 16, effort: 8000, replays: 10, learning_rate: 0.01}
# The same weights serve `find_cascade`, so they meet few letters and many, and few pairs and many.
curriculum:
  - {env_args: {rules: 5, pairs: 5, letters: 12}, steps: 3000}
  - {env_args: {rules: 8, letters: 8, width: 20}, steps: 12000}
  - {env_args: {rules: [10, 14], letters: 5, width: 24}, steps: 45000}
  - {env_args: {rules: 20, pairs: 30, letters: 20, width: 24}, steps: 15000}
  - {env_args: {rules: 12, pairs: 24, letters: 6, width: 24}, steps: 20000}
  - {env_args: {letters: 8, width: 24}, steps: 45000}
validation:
  every: 100000
  episodes: 128

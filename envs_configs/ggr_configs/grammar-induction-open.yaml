# SolverImitation: a prior for annealing a grammar, from reward alone.
env: GGRGrammarInduction-Open-v0
network: {name: grammar-guide, width: 32}
steps: 550000
algorithm: solver-imitation
solver_imitation: {envs: 16, effort: 20000, replays: 10, learning_rate: 0.005}
# An episode whose grammar does not fit can only wait for its end, so the lessons allow few steps.
curriculum:
  - {env_args: {words: 3, pairs: 16, depth: 1, steps: 48}, steps: 20000}
  - {env_args: {steps: 96}, steps: 150000}
  - {env_args: {words: 10, pairs: 48, depth: 3, steps: 160}, steps: 180000}
  - {env_args: {steps: 96}, steps: 200000}
validation:
  every: 200000
  episodes: 64

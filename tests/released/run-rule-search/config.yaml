format: 1
env: GGRRuleSearch-v0
env_args:
  task: random
  grammars: 4
network:
  width: 4
steps: 16
seed: 0
device: auto
threads: 1
start: null
imitation:
  steps: 0
  envs: 256
  batch_size: 256
  learning_rate: 0.003
  own_actions: 0.0
algorithm: ppo
ppo:
  envs: 4
  rollout_steps: 4
  batch_size: 8
  epochs: 2
  learning_rate: 0.003
  gamma: 1.0
  gae_lambda: 0.95
  entropy: 0.03
  clip: 0.2
self_imitation:
  envs: 256
  tries: 16
  batch_size: 8
  learning_rate: 0.003
  entropy: 0.02
  exploration: 0.0
  weighting: best
curriculum: []
validation:
  every: 100000
  episodes: 4
collapse:
  floors: {}
  after: 100000

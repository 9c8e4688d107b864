# Gives the shipped grammar-induction policy. It sees random grammars only.
env: GGRGrammarInduction-v0
env_args:
  task: random
  grammars: 300
  attempts: 12  # with many more, most foci are long, and the policy settles for copying them out
steps: 300000
ppo:
  envs: 64
  rollout_steps: 16
  batch_size: 256
  learning_rate: 0.006
  gamma: 0.9  # a rule should answer for its own reward, not for the whole grammar's
  entropy: 0.08
validation:
  every: 50000
  episodes: 100

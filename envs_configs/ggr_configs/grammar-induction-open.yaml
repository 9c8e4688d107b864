# SelfImitation on the Open id's hints, from reward alone.
env: GGRGrammarInduction-Open-v0
network: {width: 32}
steps: 1200000
algorithm: self-imitation
self_imitation: {envs: 128, tries: 8, batch_size: 16, weighting: advantage, exploration: 0, entropy: 0.005}
validation:
  every: 300000
  episodes: 64

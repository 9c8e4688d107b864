# Gives the shipped policy of this rung, from reward alone.
env: GGRQuotient-Open-v0
network: {width: 32}
steps: 2400000
algorithm: self-imitation
self_imitation: {envs: 64, tries: 8, batch_size: 4, weighting: advantage, entropy: 0.005}
validation:
  every: 300000
  episodes: 256

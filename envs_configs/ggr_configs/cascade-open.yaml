# SelfImitation on the Open id's hints, from reward alone.
env: GGRCascade-Open-v0
network: {width: 32}
steps: 2400000
algorithm: self-imitation
self_imitation: {tries: 8, weighting: advantage, exploration: 0, entropy: 0.005}
validation:
  every: 300000
  episodes: 256

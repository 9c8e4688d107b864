# SelfImitation on the Hard level: from reward alone, with no hints.
env: GGRTransducerEdges-Hard-v0
network: {width: 32, depth: 2}
steps: 1600000
algorithm: self-imitation
self_imitation: {tries: 8, weighting: advantage, exploration: 0}
validation:
  every: 200000
  episodes: 256

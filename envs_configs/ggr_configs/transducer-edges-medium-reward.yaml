# SelfImitation on the Medium level: from reward alone, with no hints.
env: GGRTransducerEdges-Medium-v0
network: {width: 32, depth: 2}
steps: 400000
algorithm: self-imitation
validation:
  every: 50000
  episodes: 256

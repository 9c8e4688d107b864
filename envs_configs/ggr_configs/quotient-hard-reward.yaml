# SelfImitation on the Hard level: from reward alone, with no hints.
env: GGRQuotient-Hard-v0
network: {width: 32, depth: 2}
steps: 2000000
algorithm: self-imitation
# At the usual learning rate, a policy may jump to one whose tries all tie, and then learns no more.
self_imitation: {tries: 8, weighting: advantage, exploration: 0, learning_rate: 0.001}
validation:
  every: 250000
  episodes: 256

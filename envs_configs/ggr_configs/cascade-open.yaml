# BeamImitation on the Open id's hints, from reward alone.
env: GGRCascade-Open-v0
network: {name: replacement-ranker, width: 32}
steps: 1800000
algorithm: beam-imitation
self_imitation: {envs: 128, tries: 16, batch_size: 2, share: 0.7, noise: 0.3}
validation:
  every: 600000
  episodes: 128

# BeamImitation on the Open id's hints, from reward alone.
env: GGRQuotient-Open-v0
network: {name: frontier-ranker, width: 32}
steps: 1500000
algorithm: beam-imitation
self_imitation: {envs: 128, tries: 8, batch_size: 2, learning_rate: 0.005, share: 0.4}
curriculum:
  # A narrow beam finds the DFA only where there are strings to spare.
  - {env_args: {states: 16, strings: 400}, steps: 100000}
  - {env_args: {strings: 900}, steps: 300000}
  - {env_args: {strings: 720}, steps: 1100000}
validation:
  every: 500000
  episodes: 128

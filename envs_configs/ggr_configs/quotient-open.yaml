# SelfImitation on the Open id's hints, from reward alone.
env: GGRQuotient-Open-v0
network: {width: 32}
steps: 11000000
algorithm: self-imitation
self_imitation: {envs: 128, tries: 8, batch_size: 16, weighting: advantage, exploration: 0, entropy: 0.002}
curriculum:
  # Where it never finds the DFA, it learns to merge as many strings as a wrong DFA can.
  - {env_args: {states: 16, strings: 400}, steps: 1500000}
  - {env_args: {strings: 1000}, steps: 2000000}
  - {env_args: {strings: 760}, steps: 6500000}
validation:
  every: 1500000
  episodes: 128

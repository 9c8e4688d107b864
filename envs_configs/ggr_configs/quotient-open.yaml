# Gives the shipped policy of this rung, from reward alone.
env: GGRQuotient-Open-v0
network: {width: 32}
steps: 3200000
algorithm: self-imitation
self_imitation: {envs: 64, tries: 8, batch_size: 4, weighting: advantage, entropy: 0.002}
curriculum:
  # Where it never finds the DFA, it learns to merge as many strings as a wrong DFA can.
  - {env_args: {states: 16, strings: 400}, steps: 600000}
  - {env_args: {strings: 1100}, steps: 800000}
  - {env_args: {strings: 800}, steps: 1500000}
validation:
  every: 400000
  episodes: 128

# SelfImitation on the Medium level: from reward alone, with no hints.
env: GGRPremiseSelection-Medium-v0
network: {width: 48, depth: 5}
steps: 1100000
algorithm: self-imitation
self_imitation: {tries: 8, exploration: 0.2}
curriculum:
  # Short proofs first, since chance finds those. With no invalid question, refusing never pays.
  - {env_args: {lengths: [1, 3], invalid: 0.0}, until: 0.55, steps: 100000}
  - {env_args: {lengths: [2, 4], invalid: 0.0}, until: 0.55, steps: 150000}
  - {env_args: {invalid: 0.0}, until: 0.5, steps: 200000}
validation:
  every: 137500
  episodes: 256

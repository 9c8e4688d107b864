# SelfImitation on the Hard level: from reward alone, with no hints.
env: GGRPremiseSelection-Hard-v0
network: {width: 48, depth: 5}
steps: 2200000
algorithm: self-imitation
self_imitation: {tries: 8, exploration: 0.15}
curriculum:
  # Short proofs first, since chance finds those. With no invalid question, refusing never pays.
  - {env_args: {lengths: [1, 3], invalid: 0.0, extra_premises: 3, looks: 10}, until: 0.5, steps: 150000}
  - {env_args: {lengths: [2, 4], invalid: 0.0, extra_premises: 6}, until: 0.45, steps: 200000}
  - {env_args: {invalid: 0.0}, steps: 700000}
validation:
  every: 275000
  episodes: 256

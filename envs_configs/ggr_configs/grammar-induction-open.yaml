# BeamImitation on the Open id's hints, from reward alone.
env: GGRGrammarInduction-Open-v0
network: {name: revision-ranker, width: 32}
steps: 800000
algorithm: beam-imitation
# Episodes that branch at every step would only teach the policy what it prefers already.
self_imitation: {envs: 64, tries: 8, batch_size: 1, learning_rate: 0.01, share: 1, interval: 64, noise: 0.2}
curriculum:
  # Most steps of a whole episode are spent in a local minimum, where there is little to learn.
  - {env_args: {steps: 32}, steps: 30000}
  - {env_args: {steps: 128}, steps: 800000}
search: {noise: 0.06, interval: 128}
validation:
  every: 400000
  episodes: 32

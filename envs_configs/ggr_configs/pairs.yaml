# Learns to build grammars for a pairs file of your own, given with --task.
env: GGRGrammarInduction-Medium-v0
env_args:
  task: scan-length
  examples: 400
  attempts: 32
  max_input: 12
  max_output: 24
network: {width: 32, depth: 3}
steps: 8700000
algorithm: self-imitation
self_imitation: {exploration: 0.3, entropy: 0.01}
curriculum:
  # In rule search a rule that only memorises earns nothing, so the policy learns to generalise.
  - {env: GGRRuleSearch-Medium-v0, steps: 1200000}
  # Small samples are quick to judge, and soon leave only their longer pairs to be mended.
  - {env_args: {examples: 120}, steps: 7000000}
validation:
  every: 600000
  episodes: 16

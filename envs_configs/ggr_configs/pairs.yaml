# Learns to build grammars for a pairs file of your own: ggr train pairs --task FILE
env: GGRGrammarInduction-Medium-v0
env_args:
  task: scan-length
  examples: 400
  attempts: 32
  max_input: 12
  max_output: 24
network: {width: 32, depth: 3}
steps: 4800000
algorithm: self-imitation
self_imitation: {exploration: 0.2}
curriculum:
  # In rule search a rule that only memorises earns nothing, so the policy learns to generalise.
  - {env: GGRRuleSearch-Medium-v0, steps: 2500000}
validation:
  every: 600000
  episodes: 16

# Any change to a task below needs a new version: results of two versions do not compare.
format: 1
version: 1
tasks:
  rules:
    about: Build a rule of an unseen random grammar.
    tier: entry
    env: GGRRuleSearch-v0
    env_args: {grammars: 100}
    metric: rule_quality
    queries: 16
  unfolded:
    about: Undo the unfolding of a machine, exactly.
    tier: entry
    env: GGRQuotient-v0
    env_args: {task: unfolded, machines: 1000, states: [2, 3, 4, 5], max_kept: 20}
    metric: success
    queries: 16
  edges:
    about: Fit a machine of up to 5 states to 30 traces.
    tier: entry
    env: GGRTransducerEdges-v0
    env_args: {machines: 1000}
    metric: error_removed
    queries: 16
  implications:
    about: Prove or refuse an implication, in up to 3 steps.
    tier: entry
    env: GGRPremiseSelection-v0
    env_args: {task: implications, questions: 5000, lengths: [1, 3], constants: 6, extra_premises: 1}
    metric: both_answers
    episodes: 200

  scan:
    about: Build a rule of SCAN, from its length split.
    tier: hard
    development: true  # the hints were designed with SCAN in view
    env: GGRRuleSearch-v0
    env_args: {task: scan-length}
    steps: 32768  # each reward reads 17,000 examples
    metric: rule_quality
    queries: 16
  grammars:
    about: Build a random grammar from 200 sampled pairs, for longer held-out phrases.
    tier: hard
    env: GGRGrammarInduction-v0
    env_args: {grammars: 100, sub_phrases: false, attempts: 12}
    test_args: {attempts: 24}
    metric: held_out_accuracy
    episodes: 40
    queries: 4
  montague:
    about: Build the grammar from English to logical form, for an object never seen as one.
    tier: hard
    env: GGRGrammarInduction-v0
    env_args: {task: montague, examples: 100, attempts: 20, max_input: 20, max_literals: 12}
    steps: 32768
    metric: held_out_accuracy
    episodes: 16
    queries: 4
  traces:
    about: Learn a machine from 40 noisy traces, for held-out traces twice as long.
    tier: hard
    env: GGRQuotient-v0
    env_args: {task: traces, machines: 500, states: [2, 3, 4], traces: 40, noise: 0.01, max_kept: 16}
    metric: success
  lossy:
    about: Compress a nearly symmetric machine within an error budget.
    tier: hard
    env: GGRQuotient-v0
    env_args: {task: lossy, machines: 1000, max_kept: 24}
    metric: compression
    queries: 16
  long-syllogisms:
    about: Train on syllogisms of up to 5 premises, and prove those of 6 to 10.
    tier: hard
    env: GGRPremiseSelection-v0
    env_args:
      {task: syllogisms, questions: 5000, constants: 9, invalid: 0.4, max_constants: 12, max_premises: 14}
    test_args: {lengths: [6, 10], constants: 12, questions: 200}
    metric: both_answers
    episodes: 200

  sparse-traces:
    about: Learn a machine of 8 states from 16 noisy traces.
    tier: open
    env: GGRQuotient-v0
    env_args: {task: traces, machines: 500, states: 8, inputs: 2, traces: 16, max_length: 12, noise: 0.03, max_kept: 16}
    metric: success
  large-edges:
    about: Fit a machine of 12 states to 30 traces, with no error.
    tier: hard
    env: GGRTransducerEdges-v0
    env_args: {machines: 500, states: 12, inputs: 3, outputs: 2}
    metric: success
    queries: 16
  pcfg-set:
    about: Build a grammar of string operations, for deeper nesting.
    tier: open
    env: GGRGrammarInduction-v0
    env_args: {task: pcfg-set, attempts: 20}
    steps: 32768
    metric: held_out_accuracy
    episodes: 16
    queries: 4

  rules-raw:
    about: As rules, with no hints.
    tier: open
    env: GGRRuleSearch-v0
    env_args: {grammars: 100, hints: false}
    metric: rule_quality
    queries: 16
  grammars-raw:
    about: Lower a random grammar's training error, with no hints.
    tier: open
    env: GGRGrammarInduction-v0
    env_args: {grammars: 100, attempts: 12, hints: false}
    steps: 49152
    metric: error_removed
    episodes: 40
    queries: 4
  lossy-raw:
    about: As lossy, with no hints.
    tier: hard
    env: GGRQuotient-v0
    env_args: {task: lossy, machines: 1000, max_kept: 24, hints: false}
    metric: compression
    queries: 16
  edges-raw:
    about: As edges, with no hints.
    tier: hard
    env: GGRTransducerEdges-v0
    env_args: {machines: 1000, hints: false}
    metric: error_removed
    queries: 16
  implications-raw:
    about: As implications, with no hints.
    tier: hard
    env: GGRPremiseSelection-v0
    env_args:
      {task: implications, questions: 5000, lengths: [1, 3], constants: 6, extra_premises: 1, hints: false}
    metric: both_answers
    episodes: 200

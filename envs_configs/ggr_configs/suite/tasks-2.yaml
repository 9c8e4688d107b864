# Any change to a task below needs a new version: results of two versions do not compare.
# A task has no queries and no simulations where its reward would give the answer away.
format: 1
version: 2
tasks:
  rule-search-easy:
    about: Build a rule of a small unseen grammar, from hints.
    track: easy
    tier: entry
    env: GGRRuleSearch-Easy-v0
    steps: 163840
    episodes: 100
    queries: 8
    simulations: 100
  grammar-induction-easy:
    about: Build a small grammar from hints, for longer held-out phrases.
    track: easy
    tier: entry
    env: GGRGrammarInduction-Easy-v0
    steps: 163840
    episodes: 50
    queries: 4
    simulations: 150
  quotient-easy:
    about: Undo the unfolding of a machine of 4 states, from hints.
    track: easy
    tier: entry
    env: GGRQuotient-Easy-v0
    steps: 163840
    episodes: 100
    queries: 8
    simulations: 80
  transducer-edges-easy:
    about: Learn a machine of 3 states from 48 traces and hints.
    track: easy
    tier: entry
    env: GGRTransducerEdges-Easy-v0
    steps: 163840
    episodes: 100
    queries: 8
    simulations: 50
  premise-selection-easy:
    about: Prove or refuse an implication in up to 3 steps, from hints.
    track: easy
    tier: entry
    env: GGRPremiseSelection-Easy-v0
    steps: 163840
    episodes: 100

  rule-search-medium:
    about: Build a rule of an unseen grammar, from its pairs.
    track: medium
    tier: entry
    env: GGRRuleSearch-Medium-v0
    steps: 163840
    episodes: 100
    queries: 8
    simulations: 120
  grammar-induction-medium:
    about: Build a grammar from its pairs, for longer held-out phrases.
    track: medium
    tier: entry
    env: GGRGrammarInduction-Medium-v0
    steps: 163840
    episodes: 50
    queries: 4
    simulations: 300
  quotient-medium:
    about: Undo the unfolding of a machine of up to 7 states.
    track: medium
    tier: entry
    env: GGRQuotient-Medium-v0
    steps: 163840
    episodes: 100
    queries: 8
    simulations: 100
  transducer-edges-medium:
    about: Learn a machine of up to 5 states from 40 traces.
    track: medium
    tier: entry
    env: GGRTransducerEdges-Medium-v0
    steps: 163840
    episodes: 100
  premise-selection-medium:
    about: Prove or refuse a syllogism of up to 6 premises.
    track: medium
    tier: entry
    env: GGRPremiseSelection-Medium-v0
    steps: 163840
    episodes: 100

  rule-search-hard:
    about: Build a rule, with most sub-phrases withheld.
    track: hard
    tier: hard
    env: GGRRuleSearch-Hard-v0
    steps: 851968
    episodes: 100
    queries: 8
    simulations: 120
  grammar-induction-hard:
    about: Build a grammar in 8 attempts, with no sub-phrases.
    track: hard
    tier: hard
    env: GGRGrammarInduction-Hard-v0
    steps: 458752
    episodes: 50
    queries: 4
    simulations: 300
  quotient-hard:
    about: Learn a machine from 24 traces, with 8% wrong outputs.
    track: hard
    tier: hard
    env: GGRQuotient-Hard-v0
    steps: 163840
    episodes: 100
  transducer-edges-hard:
    about: Learn a machine of 5 or 6 states from 14 traces.
    track: hard
    tier: hard
    env: GGRTransducerEdges-Hard-v0
    steps: 163840
    episodes: 100
  premise-selection-hard:
    about: Find a proof tree, with four looks at the premises.
    track: hard
    tier: hard
    env: GGRPremiseSelection-Hard-v0
    steps: 458752
    episodes: 100

  scan-length:
    about: Build SCAN's grammar from 400 commands, for the length split's longer ones.
    track: real data
    env: GGRGrammarInduction-Medium-v0
    env_args: {task: scan-length, grammars: 64, examples: 400, attempts: 24, max_input: 9, max_output: 24, pairs: 12}
    steps: 65536
    episodes: 12
    queries: 4
    simulations: 400
    published: "NQG 100%, T5-base 14.4%, from all 16,990 commands (Shaw et al. 2021)"
    policy: {imitation: {envs: 16}}
  pcfg-nested:
    about: Build the grammar of PCFG SET's string operations, for deeper nesting.
    track: real data
    tier: open
    env: GGRGrammarInduction-v0
    data: pcfg-set
    env_args:
      {nested: true, grammars: 32, examples: 400, attempts: 48, max_input: 24, max_output: 96, max_words: 24, max_literals: 24}
    steps: 32768
    episodes: 6
    queries: 2
    simulations: 1000
    published: "NSR 100% on the authors' own test (Li et al. 2024)"
  pronunciation:
    about: Build a grammar from Romanian spelling to sounds, from 400 words. Training is on Italian.
    track: real data
    tier: open
    env: GGRGrammarInduction-Medium-v0
    data: pronunciation
    trivial: 0.43  # the share of words whose sounds are their letters
    env_args: {grammars: 64, examples: 400, attempts: 32, max_input: 8, max_output: 12, withheld: 0.01}
    steps: 65536
    episodes: 12
    queries: 4
    simulations: 600
    published: "A neural transducer 90%, from 800 words (Ashby et al. 2021)"
    policy: {imitation: {envs: 16}}
  protocols:
    about: Learn a TLS server from 120 traces. Training is on Bluetooth devices.
    track: real data
    env: GGRQuotient-Medium-v0
    data: protocols
    env_args: {reward: score, states: 8, inputs: 9, outputs: 5, traces: 120, max_length: 8, max_kept: 12}
    steps: 16384
    episodes: 20
    policy: {imitation: {envs: 16}, ppo: {envs: 16, batch_size: 128}}
  mizar:
    about: Pick up to 32 premises that hold a known proof of a Mizar theorem.
    track: real data
    env: GGRTheoremPremises-v0
    data: mizar
    steps: 32768
    episodes: 64
    published: "A recall of 0.88 among the best 50 premises (Alama et al. 2014)"

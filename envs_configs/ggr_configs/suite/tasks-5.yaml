# Any change to a task below needs a new version.
# A task has no queries and no simulations where a step or a reward would give the answer away.
# Where CPU seconds are limited, the simulations are so many that the seconds run out first.
format: 2
version: 5
notes:
  open: >-
    The whole problem is in view, and it is hard to compute. Every agent gets the same CPU seconds
    for each problem.
  challenge: >-
    These are larger problems of the same three kinds, again at equal CPU seconds. The policy is the
    one that trained on the open track.
  hard: A part of each problem is hidden, so an agent has to guess well. No search may try actions.
  medium: The whole problem is in view, with no hints.
  public: These problems are from published data sets.
  sanity-check: >-
    The five default ids show hints that nearly give the answer, as the baseline hint shows. A high
    score here only says that an agent works.
baselines:
  medium: [random, scripted, planner, search, policy, self-imitation, maskable-ppo]
  sanity-check: [random, hint, scripted, policy, ppo, maskable-ppo]
tasks:
  grammar-induction-open:
    about: Find a whole grammar from 32 long pairs, for longer ones.
    track: open
    env: GGRGrammarInduction-Open-v0
    steps: 10000000
    episodes: 100
    simulations: 20000
    seconds: 5
    cpu_seconds: 0.1
  quotient-open:
    about: Learn a DFA of about 32 states from 607 labelled strings.
    track: open
    env: GGRQuotient-Open-v0
    steps: 10000000
    episodes: 100
    simulations: 20000
    seconds: 5
    cpu_seconds: 0.5
  cascade-open:
    about: Fit 12 pairs with 14 ordered replacements.
    track: open
    env: GGRCascade-Open-v0
    steps: 10000000
    episodes: 100
    simulations: 20000
    seconds: 5
    cpu_seconds: 0.05

  grammar-induction-challenge:
    about: Find a grammar of up to 64 words from 64 long pairs.
    track: challenge
    env: GGRGrammarInduction-Open-v0
    env_args: {words: 32, pairs: 64, depth: 16, steps: 1024}
    trains_on: grammar-induction-open
    steps: 10000000
    episodes: 20
    simulations: 20000
    seconds: 10
    cpu_seconds: 2
    playing_seconds: 1  # a grammar that does not fit must wait for the last of its 1,024 steps
  quotient-challenge:
    about: Learn a DFA of about 80 states from 1,521 labelled strings.
    track: challenge
    env: GGRQuotient-Open-v0
    env_args: {states: 80, strings: 1521}
    trains_on: quotient-open
    steps: 10000000
    episodes: 20
    simulations: 20000
    seconds: 10
    cpu_seconds: 1
  cascade-challenge:
    about: Find 20 ordered replacements over 6 letters from 100 pairs, for new words.
    track: challenge
    env: GGRCascade-Open-v0
    env_args: {pairs: 100, rules: 20, letters: 6, width: 32}
    metric: held_out_accuracy
    trains_on: cascade-open
    steps: 10000000
    episodes: 20
    simulations: 20000
    seconds: 10
    cpu_seconds: 1

  rule-search-hard:
    about: Build a rule, with most sub-phrases withheld.
    track: hard
    env: GGRRuleSearch-Hard-v0
    steps: 16000000
    episodes: 100
  grammar-induction-hard:
    about: Build a grammar in 8 attempts, with no sub-phrases.
    track: hard
    env: GGRGrammarInduction-Hard-v0
    steps: 16000000
    episodes: 50
  quotient-hard:
    about: Learn a machine from 24 traces, with 8% wrong outputs.
    track: hard
    env: GGRQuotient-Hard-v0
    steps: 16000000
    episodes: 100
  transducer-edges-hard:
    about: Learn a machine of 5 or 6 states from 14 traces.
    track: hard
    env: GGRTransducerEdges-Hard-v0
    steps: 16000000
    episodes: 100
  premise-selection-hard:
    about: Find a proof tree, with four looks at the premises.
    track: hard
    env: GGRPremiseSelection-Hard-v0
    steps: 16000000
    episodes: 100

  rule-search-medium:
    about: Build a rule of an unseen grammar, from its pairs.
    track: medium
    env: GGRRuleSearch-Medium-v0
    steps: 1250000
    episodes: 100
    queries: 8
    simulations: 120
  grammar-induction-medium:
    about: Build a grammar from its pairs, for longer held-out phrases.
    track: medium
    env: GGRGrammarInduction-Medium-v0
    steps: 1250000
    episodes: 50
    queries: 4
    simulations: 300
  quotient-medium:
    about: Undo the unfolding of a machine of up to 7 states.
    track: medium
    env: GGRQuotient-Medium-v0
    steps: 1250000
    episodes: 100
    queries: 8
    simulations: 100
  transducer-edges-medium:
    about: Learn a machine of up to 5 states from 40 traces.
    track: medium
    env: GGRTransducerEdges-Medium-v0
    steps: 1250000
    episodes: 100
  premise-selection-medium:
    about: Prove or refuse a syllogism of up to 6 premises.
    track: medium
    env: GGRPremiseSelection-Medium-v0
    steps: 1250000
    episodes: 100

  pbebench-lite:
    about: Fit 5 pairs of PBEBench with 5 replacements. Training is on generated ones.
    track: public
    env: GGRCascade-Open-v0
    data: pbebench-lite
    env_args: {pairs: 5, rules: 5, letters: 26, width: 40}
    published: "All solvers with a language model 93.9% (ReaComp)"
    trains_on: cascade-open
    steps: 10000000
    episodes: 50
    simulations: 20000
    seconds: 5
    cpu_seconds: 0.2
  pbebench-hard:
    about: Fit 50 pairs of PBEBench with 20 replacements. Training is on generated ones.
    track: public
    env: GGRCascade-Open-v0
    data: pbebench-hard
    env_args: {pairs: 50, rules: 20, letters: 52, width: 40}
    published: "All solvers with a language model 85.8% (ReaComp)"
    trains_on: cascade-open
    steps: 10000000
    episodes: 50
    simulations: 20000
    seconds: 5
    cpu_seconds: 0.2
  mizar:
    about: Pick up to 32 premises that hold a known proof of a Mizar theorem.
    track: public
    env: GGRTheoremPremises-v0
    data: mizar
    steps: 32768
    episodes: 64
    published: "A recall of 0.88 among the best 50 premises (Alama et al. 2014)"

  rule-search:
    about: Build one rule of an unseen grammar, from hints.
    track: sanity-check
    env: GGRRuleSearch-v0
    steps: 100352
    episodes: 300
  grammar-induction:
    about: Build a whole grammar from hints, for longer held-out phrases.
    track: sanity-check
    env: GGRGrammarInduction-v0
    steps: 501760
    episodes: 100
  quotient:
    about: Merge the equivalent states of a machine, from hints.
    track: sanity-check
    env: GGRQuotient-v0
    steps: 501760
    episodes: 300
  transducer-edges:
    about: Fill in a machine's edges to fit its traces, from hints.
    track: sanity-check
    env: GGRTransducerEdges-v0
    steps: 501760
    episodes: 300
  premise-selection:
    about: Prove or refuse an implication, from hints.
    track: sanity-check
    env: GGRPremiseSelection-v0
    steps: 501760
    episodes: 300

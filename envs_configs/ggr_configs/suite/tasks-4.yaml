# Any change to a task below needs a new version.
# A task has no queries and no simulations where a step or a reward would give the answer away.
format: 2
version: 4
carries_over: 2
notes:
  default: The five ids without a suffix, with hints.
  open: Nothing is hidden, and the problems are hard to compute.
  challenge: >-
    Larger problems of the Open ids. The policy is the one that trained on the open track. The
    grammars are no longer hard for the solver, and the manual gives sizes that are.
  public: >-
    Published problems. These results are carried over from suite 3, where the policy trained for at
    most 262,144 steps with SelfImitation, and the search changed one action at a time.
  easy: >-
    Small problems, with hints. Except for dqn, these results are carried over from suites 2 and 3.
    On rules, grammars and premises, the learners trained under the shaping rewards of version 0.2.
  medium: >-
    The raw problem, with no hints. Except for self-imitation and the heuristics on edges, these
    results are carried over from suites 2 and 3.
  hard: >-
    A part of each problem is hidden, so no search may try actions. Except for the heuristics on
    machines, these results are carried over from suite 3, whose budgets allowed no curriculum. So
    self-imitation stands well below what the manual reports for its whole config.
baselines:
  default: [random, scripted, policy, ppo, maskable-ppo]
tasks:
  rule-search:
    about: Build one rule of an unseen grammar, from hints.
    track: default
    env: GGRRuleSearch-v0
    steps: 100352
    episodes: 300
  grammar-induction:
    about: Build a whole grammar from hints, for longer held-out phrases.
    track: default
    env: GGRGrammarInduction-v0
    steps: 501760
    episodes: 100
  quotient:
    about: Merge the equivalent states of a machine, from hints.
    track: default
    env: GGRQuotient-v0
    steps: 501760
    episodes: 300
  transducer-edges:
    about: Fill in a machine's edges to fit its traces, from hints.
    track: default
    env: GGRTransducerEdges-v0
    steps: 501760
    episodes: 300
  premise-selection:
    about: Prove or refuse an implication, from hints.
    track: default
    env: GGRPremiseSelection-v0
    steps: 501760
    episodes: 300

  grammar-induction-open:
    about: Find a whole grammar from 32 long pairs, for longer ones.
    track: open
    env: GGRGrammarInduction-Open-v0
    steps: 10000000
    episodes: 100
    simulations: 4500
    seconds: 5
  quotient-open:
    about: Learn a DFA of about 32 states from 607 labelled strings.
    track: open
    env: GGRQuotient-Open-v0
    steps: 10000000
    episodes: 100
    simulations: 1000
    seconds: 5
  cascade-open:
    about: Fit 12 pairs with 14 ordered replacements.
    track: open
    env: GGRCascade-Open-v0
    steps: 10000000
    episodes: 100
    simulations: 500
    seconds: 5

  grammar-induction-challenge:
    about: Find a grammar of up to 32 words from 64 pairs, each with at least four operators.
    track: challenge
    env: GGRGrammarInduction-Open-v0
    env_args: {words: 16, pairs: 64, depth: 4}
    trains_on: grammar-induction-open
    steps: 10000000
    episodes: 20
    simulations: 4500
    seconds: 10
  quotient-challenge:
    about: Learn a DFA of about 80 states from 1,521 labelled strings.
    track: challenge
    env: GGRQuotient-Open-v0
    env_args: {states: 80, strings: 1521}
    trains_on: quotient-open
    steps: 10000000
    episodes: 20
    simulations: 4000
    seconds: 10
  cascade-challenge:
    about: Find 20 ordered replacements over 6 letters from 100 pairs, for new words.
    track: challenge
    env: GGRCascade-Open-v0
    env_args: {pairs: 100, rules: 20, letters: 6, width: 32}
    metric: held_out_accuracy
    trains_on: cascade-open
    steps: 10000000
    episodes: 20
    simulations: 500
    seconds: 10

  pbebench-lite:
    about: Fit 5 pairs of PBEBench with 5 replacements. Training is on generated ones.
    track: public
    env: GGRCascade-Open-v0
    data: pbebench-lite
    env_args: {pairs: 5, rules: 5, letters: 26, width: 40}
    published: "All solvers with a language model 93.9% (ReaComp)"
    steps: 262144
    episodes: 50
    simulations: 256
  pbebench-hard:
    about: Fit 50 pairs of PBEBench with 20 replacements. Training is on generated ones.
    track: public
    env: GGRCascade-Open-v0
    data: pbebench-hard
    env_args: {pairs: 50, rules: 20, letters: 52, width: 40}
    published: "All solvers with a language model 85.8% (ReaComp)"
    steps: 131072
    episodes: 50
    simulations: 256
  mizar:
    about: Pick up to 32 premises that hold a known proof of a Mizar theorem.
    track: public
    env: GGRTheoremPremises-v0
    data: mizar
    steps: 32768
    episodes: 64
    published: "A recall of 0.88 among the best 50 premises (Alama et al. 2014)"

  rule-search-easy:
    about: Build a rule of a small unseen grammar, from hints.
    track: easy
    env: GGRRuleSearch-Easy-v0
    steps: 163840
    episodes: 100
    queries: 8
    simulations: 100
  grammar-induction-easy:
    about: Build a small grammar from hints, for longer held-out phrases.
    track: easy
    env: GGRGrammarInduction-Easy-v0
    steps: 163840
    episodes: 50
    queries: 4
    simulations: 150
  quotient-easy:
    about: Undo the unfolding of a machine of 4 states, from hints.
    track: easy
    env: GGRQuotient-Easy-v0
    format: 1
    steps: 163840
    episodes: 100
    queries: 8
    simulations: 80
  transducer-edges-easy:
    about: Learn a machine of 3 states from 48 traces and hints.
    track: easy
    env: GGRTransducerEdges-Easy-v0
    steps: 163840
    episodes: 100
    queries: 8
    simulations: 50
  premise-selection-easy:
    about: Prove or refuse an implication in up to 3 steps, from hints.
    track: easy
    env: GGRPremiseSelection-Easy-v0
    steps: 163840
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
    format: 1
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
    format: 1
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

tasks:
  rules: {env: GGRRuleSearch-v0, episodes: 4}
  grammars: {env: GGRGrammarInduction-v0, episodes: 2}
  merging: {env: GGRQuotient-v0, episodes: 4}
  edges: {env: GGRTransducerEdges-v0, episodes: 4}
  premises: {env: GGRPremiseSelection-v0, episodes: 4}

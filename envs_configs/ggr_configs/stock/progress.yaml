# MaskablePPO with the project's network, for the Medium ids. Without the reward for progress, chance
# almost never finishes a good episode there, and PPO learns nothing.
by_id:
  GGRRuleSearch-Medium-v0: &recipe
    policy: GGRPolicy
    env_args: {progress_reward: 1.0, scored: false}
    envs: 256
    steps: 800000
    settings:
      learning_rate: [0.003, 0.0003]  # from the first update to the last
      n_steps: 16
      batch_size: 512
      n_epochs: 1
      gamma: 1
      gae_lambda: 1
      ent_coef: 0.02
      vf_coef: 0.1
      policy_kwargs: {network: {width: 32, depth: 2}}
  GGRGrammarInduction-Medium-v0: *recipe
  GGRQuotient-Medium-v0: *recipe
  GGRTransducerEdges-Medium-v0: *recipe
  GGRPremiseSelection-Medium-v0: *recipe

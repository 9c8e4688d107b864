# The policy of `ggr prove` on implications and syllogisms. It sees generated ones only.
env: GGRPremiseSelection-v0
env_args:
  scaled: false
  reward: success
  task: mixed
  questions: 20000
  lengths: [1, 5]
  constants: 9
  extra_premises: 8
  invalid: 0.4
  hints: false
network: {name: messages}
steps: 250000
ppo:
  envs: 256
  rollout_steps: 8
  epochs: 1
  learning_rate: 0.025
  entropy: 0.03
validation:
  every: 25000
# Always refusing, and never refusing, are both hard to leave.
collapse:
  floors: {proved: 0.3, refused: 0.2}
  after: 50000

# Gives the shipped edges policy. It sees random machines only.
env: GGRTransducerEdges-v0
env_args:
  machines: 3000
  noise: [0, 0, 0, 0.03]
steps: 600000
ppo:
  entropy: 0.003

# Learns to pick premises from a TPTP library of your own, given with --task.
# Add --set env_args.proofs=FILE or --set env_args.judge=prover
env: GGRTheoremPremises-v0
network: {width: 32, depth: 1}
steps: 150000
algorithm: self-imitation
self_imitation: {envs: 128, tries: 16, batch_size: 2}
validation:
  every: 25000
  episodes: 128

# Learns to merge the states of traces of your own, given with --task.
env: GGRQuotient-Medium-v0
env_args:
  task: traces
  max_kept: 32
network: {width: 32, depth: 2}
steps: 200000
algorithm: self-imitation
self_imitation: {envs: 64, tries: 8}
validation:
  every: 25000
  episodes: 16

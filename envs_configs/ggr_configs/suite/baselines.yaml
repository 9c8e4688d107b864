# The SHA-256 of each committed file of baselines. Only these files own the baselines' names.
results/baselines.jsonl.gz: 80ee2127d4c827970d300056993e09a766e1ef751ea25a45eb15009e5f277622
results/suite-2/baselines.jsonl.gz: 45673b2b0f64fe821d2a0eca85796ffc97c0f4b0ff14cee92b2b2b4c3ec85ae8
results/suite-3/baselines.jsonl.gz: 42e8caa69cc9126539bc5abbeb2358281625fc3734e9b5ee1643ffc20037d9d5
results/suite-4/baselines.jsonl.gz: bc5688111d874ad59b19a68e784f0a90df9d31ee0543b72f5920a1bdccc269f3

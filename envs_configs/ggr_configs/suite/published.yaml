# Exact match in percent, under each source's own protocol. None compares with a suite score.
- {data: "SCAN jump / length / MCD", method: T5-base, result: "99.5 / 14.4 / 15.4", source: "Shaw et al. 2021, table 2"}
- {data: "SCAN jump / length / MCD", method: "LANE, NQG", result: "100 / 100 / 100", source: "Shaw et al. 2021, table 2"}
- {data: "SCAN jump / around right", method: LSTM, result: "0.41 / 8.65", source: "Akyürek and Andreas 2023, table 1"}
- {data: "SCAN jump / around right", method: LSTM with LexSym, result: "100 / 99.51", source: "Akyürek and Andreas 2023, table 1"}
- {data: "Implications, unseen longer proofs", method: "MLP / RNN", result: "17.0 / 46.0", source: "Boritchev 2023, Compositionality and logic in language"}

"""Finding a whole grammar: a prior says what to try, and simulated annealing tries it."""

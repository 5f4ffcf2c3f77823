"""Training the bots' nets: record, clone, evolve and evaluate."""

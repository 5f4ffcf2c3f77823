"""Training the bots' policies: record, clone, evolve and evaluate."""

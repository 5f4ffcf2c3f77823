"""The soak test, and the invariants that it checks."""

"""Game modes: one module of rules for each, and the registry that calls them."""

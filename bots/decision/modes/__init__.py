"""What bots do in each mode, and the registry that chooses among them."""

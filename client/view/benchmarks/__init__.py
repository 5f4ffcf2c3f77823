"""What `jetfall bench client` measures."""

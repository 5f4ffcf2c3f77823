"""Map files, built-in maps, generation and import."""

"""What `jetfall serve` runs: a process with one match or many, each on a port of its own."""

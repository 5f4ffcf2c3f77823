"""The benchmarks of `jetfall bench`. Each returns rows of metrics."""

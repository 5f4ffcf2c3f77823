"""A run's results: the file, its thresholds and its HTML report."""

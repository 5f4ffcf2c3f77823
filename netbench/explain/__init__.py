"""The cause of each rubber-band and refused hit, with a timeline of the packets round it."""

"""The main menu, and the pages that lead from it to a match."""

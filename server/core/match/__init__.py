"""The match that a server runs, and who has which seat in it."""

"""The host's tools: one API for the admin page and `jetfall admin`, and what operators watch."""

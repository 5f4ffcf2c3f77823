"""Headless clients, and the AI that plays them in load tests."""

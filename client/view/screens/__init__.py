"""The screens and menu pages."""

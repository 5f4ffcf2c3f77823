"""The practice menu, and the screens of lessons and capture runs."""

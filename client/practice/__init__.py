"""Practice without a server: lessons, and timed capture runs. Imported only when it is opened."""

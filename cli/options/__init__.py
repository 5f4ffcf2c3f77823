"""Options and arguments that commands declare or share."""

"""The command server, and what each command does."""

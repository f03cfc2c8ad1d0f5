"""`labkit quiz`: questions for a closed-book test, in Moodle or on paper. Start at `command`."""

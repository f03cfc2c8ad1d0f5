"""The `labkit` command: start at `cli`. Each subcommand there names the files that it uses."""

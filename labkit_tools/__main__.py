"""`python -m labkit_tools` is the `labkit` command, for when that is not on the PATH."""

from labkit_tools.cli import main

raise SystemExit(main())

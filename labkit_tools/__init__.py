"""The command line, marking, demos, and the building of notebooks and site."""

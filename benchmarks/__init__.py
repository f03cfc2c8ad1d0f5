"""Speed, measured side by side with the alternatives. Run `python -m benchmarks`."""

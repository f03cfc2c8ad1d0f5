"""`python -m benchmarks [NAME ...]` prints the tables of docs/benchmarks.md."""

import subprocess
import sys

NAMES = ["algorithms", "networks", "other_inputs", "explorers", "notebooks", "sharing"]
NAMES += ["recognizer", "pad", "corrections", "reading", "grading", "reports"]

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from: {', '.join(NAMES)}.")
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}", flush=True)
    # A process each, so that one's threads, memory and settings cannot touch the next.
    code = f"from benchmarks.{name} import main; main()"
    subprocess.run([sys.executable, "-c", code], check=True)

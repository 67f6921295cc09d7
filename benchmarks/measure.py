"""Run a command, and print after its output its seconds and its peak megabytes.

A child's peak counts what its parent held when it started, so the benchmarks start commands from this small
process and not from their own.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run(sys.argv[1:], check=True)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(f"\n{seconds} {peak / (1e6 if sys.platform == 'darwin' else 1e6 / 1024)}")

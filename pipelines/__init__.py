"""The commands. `python -m pipelines.NAME` equals `beam-hedge NAME`."""

import os

# Work is spread over processes, so threads in the matrix libraries only compete. They read this on import.
for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(_variable, "1")

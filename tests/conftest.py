import os

for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "RAYON"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

import os

# The tests run in two processes, whose spinning BLAS threads would slow each other down manyfold.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

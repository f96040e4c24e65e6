# A worker for Dataflow, Flink or Spark. Its Beam and Python versions must be the driver's.
# From the project's root: docker build -f deploy/Dockerfile .
FROM apache/beam_python3.11_sdk:2.78.0
ENV OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
COPY pyproject.toml setup.py MANIFEST.in README.md /src/
COPY beam_hedge /src/beam_hedge
COPY pipelines /src/pipelines
COPY models /src/models
COPY schemas /src/schemas
# The second command compiles the tagger's loops once, instead of on every worker.
RUN pip install --no-cache-dir '/src[s3,gcs]' \
    && python -c "import beam_hedge; beam_hedge.Annotator().annotate('It may rain. ' * 80000)"

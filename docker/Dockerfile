FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
# The lock file also names the test tools, so here it only fixes the versions.
RUN uv venv /opt/adsum \
 && uv pip install --python /opt/adsum --no-cache --compile-bytecode --constraints requirements.txt ".[insightface]"

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home adsum \
 && install --directory --owner=adsum --mode=700 /data /models
COPY --from=build /opt/adsum /opt/adsum
USER 10001
WORKDIR /home/adsum
ENV PATH=/opt/adsum/bin:$PATH \
    ADSUM_HOST=0.0.0.0 \
    ADSUM_DATA_DIR=/data \
    ADSUM_MODELS_DIR=/models
# Backups need pg_dump, and `serve` alone needs the servers.
RUN python -m faceapp.ops.embedded.programs
VOLUME ["/data", "/models"]
EXPOSE 8000
HEALTHCHECK --interval=15s --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["adsum"]
CMD ["serve"]

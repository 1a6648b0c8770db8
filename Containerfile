# docs/operations.md says how to run the image, and how to get a bundle for another system from it.
# BASE is any image with apt-get or dnf that offers Python 3.11.
ARG BASE=docker.io/library/debian:12-slim

FROM ${BASE} AS runtime
RUN if command -v apt-get; then \
      apt-get update && apt-get install -y --no-install-recommends python3.11 ca-certificates \
      && rm -rf /var/lib/apt/lists/*; \
    else dnf install -y python3.11 libstdc++ shadow-utils && dnf clean all; fi

FROM runtime AS build
RUN if command -v apt-get; then \
      apt-get update && apt-get install -y --no-install-recommends \
        python3.11-venv python3.11-dev g++ make tesseract-ocr tesseract-ocr-spa; \
    else dnf install -y python3.11-devel gcc-c++ make tesseract tesseract-langpack-spa; fi
WORKDIR /source
# Named one by one, so that a checkout's records and keys never enter a layer.
COPY pyproject.toml requirements.lock ./
COPY scripts/install.sh scripts/
COPY models/manifest.toml models/
COPY appliance appliance
COPY config config
COPY corpus corpus
COPY deploy deploy
COPY docs docs
RUN PYTHON=python3.11 scripts/install.sh
ARG PROFILE=
RUN mkdir -p /build && .venv/bin/appliance --site /build bundle /dist ${PROFILE:+--profile $PROFILE}

FROM scratch AS bundle
COPY --from=build /dist/ /

FROM runtime
RUN --mount=type=bind,from=build,source=/dist,target=/dist \
    useradd --uid 10001 --home-dir /site --no-create-home --shell /sbin/nologin appliance \
    && sh /dist/*.run --site /site --user appliance \
    && rm -r /opt/appliance/current/wheels
ENV PATH=/opt/appliance/current/bin:$PATH \
    APPLIANCE_SITE=/site \
    APPLIANCE_MODELS_DIR=/opt/appliance/current/models \
    APPLIANCE_SERVER_HOST=0.0.0.0
USER 10001
WORKDIR /site
# With /tmp, the only place that is written to: run it with --read-only.
VOLUME /site
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=15s --start-period=10m CMD ["appliance", "doctor", "--live"]
ENTRYPOINT ["appliance"]
CMD ["up"]

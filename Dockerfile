# Assay for macOS and Windows. It is built from source, so that it runs on the machine's own
# processor: the sandbox does not start under emulation.
FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN ./dev package deb

FROM debian:12-slim
RUN --mount=from=build,source=/src/build,target=/packages \
  apt-get update && \
  apt-get install -y --no-install-recommends /packages/assay_*.deb ca-certificates git && \
  rm -rf /var/lib/apt/lists/*
# Any user may keep an audit log here, as `docker run --user` can name any.
RUN install -d -m 1777 /state && useradd --uid 1000 assay
ENV XDG_STATE_HOME=/state
USER 1000
WORKDIR /data
ENTRYPOINT ["assay"]

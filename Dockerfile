# Untested: no container engine has built this file.
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN rustup target add wasm32-unknown-unknown && cargo build --profile dist --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --user-group promptgate \
    && install -d -m 700 -o promptgate -g promptgate /var/lib/promptgate
COPY --from=build /source/target/dist/promptgate /usr/bin/
COPY packaging/promptgate.yaml /etc/promptgate/
USER promptgate
WORKDIR /etc/promptgate
ENV PROMPTGATE_LISTEN=0.0.0.0:8080
VOLUME /var/lib/promptgate
EXPOSE 8080
ENTRYPOINT ["promptgate"]
CMD ["serve"]

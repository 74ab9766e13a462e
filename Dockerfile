FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -ldflags='-s -w' -o /out/souk . && mkdir /out/empty

# The binary brings its own time zones.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/souk /usr/local/bin/souk
COPY --from=build --chown=65532:65532 /out/empty /data
COPY --from=build --chown=65532:65532 /out/empty /tmp
USER 65532:65532
ENV SOUK_LISTEN=:8080 SOUK_METRICS_LISTEN=:9090 SOUK_DATA_DIR=/data/shop SOUK_DEMO_DIR=/data/demo SOUK_LOG_FORMAT=json
VOLUME /data
EXPOSE 8080 9090
ENTRYPOINT ["/usr/local/bin/souk"]

# target               holds             built from
# function (default)   mintage           source
# prebuilt             mintage           bin/linux/, by `make image`
# sops                 mintage and sops  source, and sops's own image
# controller           kubectl-mintage   source
# controller-prebuilt  kubectl-mintage   bin/linux/, by `make controller-image`
#
# The prebuilt targets pull nothing.

ARG BUILDER=golang:1.26
ARG SOPS=ghcr.io/getsops/sops:v3.13.1-alpine

FROM scratch AS base
ARG VERSION
LABEL org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.version="${VERSION:-devel}"
COPY --chmod=0555 hack/image/ /
USER 65534:65534

# No /store and no VOLUME: a forgotten mount must fail, not mint passwords into
# a layer that vanishes.
FROM base AS function-base
LABEL org.opencontainers.image.title="mintage" \
      org.opencontainers.image.description="A KRM function that generates ConfigMaps and Secrets"
ENV MINTAGE_IN_IMAGE=1
WORKDIR /src
ENTRYPOINT ["/mintage"]

FROM base AS controller-base
LABEL org.opencontainers.image.title="mintage-controller" \
      org.opencontainers.image.description="Looks after generated ConfigMaps and Secrets in a cluster"
ENTRYPOINT ["/kubectl-mintage"]
CMD ["controller"]

FROM function-base AS prebuilt
COPY --chmod=0555 bin/linux/mintage /mintage

FROM controller-base AS controller-prebuilt
COPY --chmod=0555 bin/linux/kubectl-mintage /kubectl-mintage

FROM ${BUILDER} AS source
ARG VERSION
ENV CGO_ENABLED=0 \
    GOFLAGS="-trimpath '-ldflags=-s -w -funcalign=16 -X mintage.dev/mintage/internal/version.release=${VERSION}'"
WORKDIR /build
COPY . .

FROM source AS build-controller
RUN ["go", "build", "-o", "/out/kubectl-mintage", "./cmd/kubectl-mintage"]

# The Makefile explains the flags.
FROM source AS build-function
RUN ["go", "build", "-gcflags=github.com/...=-l", "-gcflags=mintage.dev/mintage/internal/spec=-l", "-o", "/out/mintage", "."]

FROM controller-base AS controller
COPY --from=build-controller --chmod=0555 /out/kubectl-mintage /kubectl-mintage

FROM ${SOPS} AS sops-release

# For decrypt: true. The CA certificates are for key services.
FROM function-base AS sops
COPY --from=sops-release --chmod=0555 /usr/local/bin/sops /usr/bin/sops
COPY --from=sops-release --chmod=0555 /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build-function --chmod=0555 /out/mintage /mintage

FROM function-base AS function
COPY --from=build-function --chmod=0555 /out/mintage /mintage

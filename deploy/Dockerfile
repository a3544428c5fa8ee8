# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts && rm -rf test

FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates chromium fonts-liberation tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /app /app
RUN ln -s /app/dist/cli/main.js /usr/local/bin/spoor
USER node
WORKDIR /home/node
ENV NODE_ENV=production SPOOR_REQUIRE_SANDBOX=true
ENV SPOOR_HTTP_HOST=0.0.0.0 SPOOR_METRICS_HOST=0.0.0.0 SPOOR_METRICS_PORT=9464
HEALTHCHECK --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:9464/ready').then((response) => process.exit(response.ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "spoor"]

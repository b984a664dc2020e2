# In a checkout: docker build -f packaging/server/Dockerfile -t samovar .
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts && node scripts/build.mjs && npm prune --omit=dev --omit=peer --ignore-scripts

FROM node:22-bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates tini && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/samovar
COPY --from=build /source/package.json /source/LICENSE ./
COPY --from=build /source/node_modules node_modules
COPY --from=build /source/assets assets
COPY --from=build /source/bin bin
COPY --from=build /source/docs docs
COPY --from=build /source/dist dist
RUN ln -s /opt/samovar/bin/samovar.js /usr/local/bin/samovar && install -d -o node -g node /data /project
ENV SAMOVAR_HOME=/data
USER node
WORKDIR /project
VOLUME /data
EXPOSE 8730
# Flags after the image's name are added to these. The server needs --proxy, or --tls-cert and --tls-key.
ENTRYPOINT ["tini", "--", "samovar", "serve", "/project", "--host", "0.0.0.0"]

# Run `node build.mjs` first.
FROM node:24-slim
COPY dist /app
WORKDIR /app
USER node

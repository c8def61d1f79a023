x-node: &node
  image: node:24-slim
  working_dir: /srv
  # Names outside the stack do not resolve.
  dns: 127.0.0.1
  volumes:
    - ./node_modules:/srv/node_modules:ro
    - ./store:/srv/store:ro
    - ./fakes:/srv/fakes:ro
  environment:
    VENDURE_DISABLE_TELEMETRY: 'true'

services:
  server:
    <<: *node
    command: node store/server.js
    ports: ['127.0.0.1:22100:3000']
    depends_on:
      populate: { condition: service_completed_successfully }
  worker:
    <<: *node
    command: node store/worker.js
    depends_on:
      populate: { condition: service_completed_successfully }
  populate:
    <<: *node
    command: node store/populate.js
    depends_on:
      db: { condition: service_healthy }
  db:
    image: postgres:15
    environment:
      POSTGRES_USER: store
      POSTGRES_PASSWORD: store-db-password
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username store
      interval: 2s
      retries: 60
  payments:
    <<: *node
    command: node fakes/payments.js
  mail:
    <<: *node
    command: node fakes/mail.js
    ports: ['127.0.0.1:22101:8025']

services:
  directus:
    image: node:24-slim
    working_dir: /srv
    command: sh project/start.sh
    ports: ['127.0.0.1:22130:8055']
    # Names outside the stack do not resolve.
    dns: 127.0.0.1
    volumes:
      - uploads:/srv/uploads
      - ./node_modules:/srv/node_modules:ro
      - ./package.json:/srv/package.json:ro
      - ./project:/srv/project:ro
    environment:
      TELEMETRY: 'false'
      # On a busy machine, this would refuse the tests' requests.
      PRESSURE_LIMITER_ENABLED: 'false'
      PUBLIC_URL: http://127.0.0.1:22130
      SECRET: a-secret-for-tests-that-is-long-enough
      ADMIN_EMAIL: admin@example.com
      ADMIN_PASSWORD: the-admins-password
      DB_CLIENT: pg
      DB_CONNECTION_STRING: postgres://content:content-db-password@db/content
      EMAIL_TRANSPORT: smtp
      EMAIL_SMTP_HOST: mail
      EMAIL_SMTP_PORT: 1025
    depends_on:
      db: { condition: service_healthy }
      mail: { condition: service_started }
  db:
    image: postgres:15
    environment:
      POSTGRES_USER: content
      POSTGRES_PASSWORD: content-db-password
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username content
      interval: 2s
      retries: 60
  mail:
    image: node:24-slim
    command: node /srv/fakes/mail.js
    ports: ['127.0.0.1:22131:8025']
    volumes:
      - ./node_modules:/srv/node_modules:ro
      - ./fakes:/srv/fakes:ro

volumes:
  uploads:

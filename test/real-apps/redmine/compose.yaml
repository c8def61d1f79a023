services:
  redmine:
    image: heckler-bench/redmine
    working_dir: /usr/share/redmine
    command: sh /tracker/start.sh
    ports: ['127.0.0.1:22120:3000']
    # Names outside the stack do not resolve.
    dns: 127.0.0.1
    environment:
      RAILS_ENV: production
      LANG: C.UTF-8
    volumes:
      - files:/var/lib/redmine/default/files
      - ./tracker:/tracker:ro
      - ./tracker/database.yml:/etc/redmine/default/database.yml:ro
      - ./tracker/configuration.yml:/etc/redmine/default/configuration.yml:ro
    depends_on:
      db: { condition: service_healthy }
  db:
    image: postgres:15
    environment:
      POSTGRES_USER: tracker
      POSTGRES_PASSWORD: tracker-db-password
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username tracker
      interval: 2s
      retries: 60
  mail:
    image: node:24-slim
    command: node /srv/fakes/mail.js
    ports: ['127.0.0.1:22121:8025']
    volumes:
      - ./node_modules:/srv/node_modules:ro
      - ./fakes:/srv/fakes:ro

volumes:
  files:

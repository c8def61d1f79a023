services:
  wordpress:
    image: heckler-bench/wordpress
    command: sh /site/start.sh
    ports: ['127.0.0.1:22110:80']
    # Names outside the stack do not resolve.
    dns: 127.0.0.1
    volumes:
      - uploads:/var/lib/wordpress/wp-content/uploads
      - ./site:/site:ro
      - ./site/config.php:/etc/wordpress/config-default.php:ro
      - ./site/apache.conf:/etc/apache2/sites-enabled/000-default.conf:ro
      - ./site/mu-plugins:/var/lib/wordpress/wp-content/mu-plugins:ro
    depends_on:
      db: { condition: service_healthy }
  db:
    image: mysql:8
    environment:
      MYSQL_ROOT_PASSWORD: root-db-password
      MYSQL_DATABASE: site
      MYSQL_USER: site
      MYSQL_PASSWORD: site-db-password
    volumes: ['db:/var/lib/mysql']
    healthcheck:
      test: mysqladmin ping --host 127.0.0.1
      interval: 2s
      retries: 90
  mail:
    image: node:24-slim
    command: node /srv/fakes/mail.js
    volumes:
      - ./node_modules:/srv/node_modules:ro
      - ./fakes:/srv/fakes:ro

volumes:
  uploads:
  db:

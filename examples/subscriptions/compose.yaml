x-app: &app
  build: .
  restart: unless-stopped
  environment:
    DATABASE_URL: mysql+pymysql://billing:billing@mysql:3306/billing
    BROKER_URL: amqp://guest:guest@rabbitmq:5672//
    SMTP_HOST: mail
    SMTP_PORT: '1025'
    STRIPE_API_BASE: https://stripe:8443
    STRIPE_API_KEY: sk_test_local
    STRIPE_CA_BUNDLE: /certs/ca.pem
    STRIPE_WEBHOOK_SECRET: whsec_local
  volumes:
    - ./certs/ca.pem:/certs/ca.pem:ro
  depends_on: [mysql, rabbitmq, stripe, mail]

services:
  web:
    <<: *app
    ports:
      - 127.0.0.1:18300:8000
    healthcheck:
      test:
        [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
      interval: 3s
      timeout: 5s
      start_period: 180s

  worker:
    <<: *app
    user: nobody
    command: python -m celery -A billing.tasks worker --concurrency=1 --without-gossip --without-mingle --without-heartbeat --loglevel=info

  mysql:
    image: mysql:8
    environment:
      MYSQL_ROOT_PASSWORD: root
      MYSQL_DATABASE: billing
      MYSQL_USER: billing
      MYSQL_PASSWORD: billing
    volumes:
      - mysql-data:/var/lib/mysql

  rabbitmq:
    image: rabbitmq:4

  stripe:
    build: .
    command: python fakes/stripe_api.py
    environment:
      WEBHOOK_URL: http://web:8000/webhooks/stripe
      WEBHOOK_SECRET: whsec_local
    volumes:
      - ./certs:/certs:ro

  mail:
    build: .
    command: python fakes/mail_sink.py

volumes:
  mysql-data:

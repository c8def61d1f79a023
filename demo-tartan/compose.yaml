services:
  gateway:
    build: .
    command: node gateway.cjs
    environment:
      TICKETS_URL: http://tickets:8080
    ports: ['127.0.0.1:4100:8080']
    depends_on:
      tickets: { condition: service_healthy }

  tickets:
    build: .
    command: node tickets.cjs
    environment:
      DATABASE_URL: postgres://tartan:tartan@db:5432/tartan
      PAY_URL: http://pay:8080
      MAIL_URL: smtp://mail:2525
      SMS_URL: http://sms:8080
    healthcheck:
      test: [CMD, bash, -c, ': </dev/tcp/127.0.0.1/8080']
      interval: 2s
      retries: 60
    depends_on:
      db: { condition: service_healthy }
      pay: { condition: service_started }
      mail: { condition: service_started }
      sms: { condition: service_started }

  pay:
    build: .
    command: node pay.cjs
    ports: ['127.0.0.1:4101:8080']

  mail:
    build: .
    command: node mail.cjs
    ports: ['127.0.0.1:4102:8080']

  sms:
    build: .
    command: node sms.cjs
    ports: ['127.0.0.1:4103:8080']

  db:
    image: postgres:15
    environment:
      POSTGRES_USER: tartan
      POSTGRES_PASSWORD: tartan
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, tartan]
      interval: 2s
      retries: 60

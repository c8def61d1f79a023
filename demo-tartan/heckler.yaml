test: node --test-reporter=spec test/checkout.test.js
suite: node --test-reporter=spec test/smoke.test.js
reset: node test/reset.js

# Two experiments are left for later: --faults reply-error, and --protocols postgres
faults: [error, reset, timeout, reply-lost]
protocols: [http, smtp]

# Nothing here polls, so there is no background traffic to learn.
idle: 0s

# The test reports charges, orders, seats and messages. This is state that it does not look at.
observations:
  Unpaid intent:
    http: ${HECKLER_URL_PAY}/payment_intents?status=unpaid
    select: data

# The same app without Docker.
local:
  gateway:
    command: [node, dist/gateway.cjs]
    port: 8080
    env:
      TICKETS_URL: http://${tickets}
  tickets:
    command: [node, dist/tickets.cjs]
    port: 8080
    env:
      DATABASE_URL: postgres://postgres@${db}/postgres
      PAY_URL: http://${pay}
      MAIL_URL: smtp://${mail:2525}
      SMS_URL: http://${sms}
    dependsOn: [db]
  pay:
    command: [node, dist/pay.cjs]
    port: 8080
  mail:
    command: [node, dist/mail.cjs]
    port: [8080, 2525]
    env:
      SMTP_PORT: ${PORT_2525}
  sms:
    command: [node, dist/sms.cjs]
    port: 8080
  db:
    command: [node, dist/embedded-db.cjs]
    port: 5432

x-app: &app
  build: .
  restart: unless-stopped
  environment:
    MONGO_URL: mongodb://mongo:27017/storefront
    REDIS_URL: redis://redis:6379
    PAYMENTS_URL: http://payments:4000
    SHIPPING_URL: http://shipping:4000
  depends_on: [mongo, redis, payments, shipping]

services:
  web:
    <<: *app
    ports:
      - 127.0.0.1:18310:3000
    healthcheck:
      test:
        [
          CMD,
          node,
          -e,
          "fetch('http://127.0.0.1:3000/health').then((r) => process.exit(r.ok ? 0 : 1))",
        ]
      interval: 3s
      timeout: 5s
      start_period: 90s

  worker:
    <<: *app
    command: node src/worker.js

  mongo:
    image: mongo:8
    volumes:
      - mongo-data:/data/db

  redis:
    image: redis:7

  payments:
    build: .
    command: node fakes/payments.js

  shipping:
    build: .
    command: node fakes/shipping.js

volumes:
  mongo-data:

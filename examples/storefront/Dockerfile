FROM node:24-slim
WORKDIR /app
ENV NODE_ENV=production
COPY node_modules node_modules
COPY package.json ./
COPY fakes fakes
COPY src src
USER node
CMD ["node", "src/server.js"]

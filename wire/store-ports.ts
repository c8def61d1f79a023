/** AMQP, Kafka, NATS and MQTT. Whoever consumes from one of these keeps a connection to it. */
const BROKER_PORTS = [5672, 9092, 4222, 1883];

/** PostgreSQL, MySQL, MongoDB, Redis, SQL Server, Memcached, Elasticsearch and Cassandra. */
const DATASTORE_PORTS = [5432, 3306, 27017, 6379, 1433, 11211, 9200, 9042];

export const isBrokerPort = (port: number): boolean => BROKER_PORTS.includes(port);

/** Before a service listens, its port is the only sign that it is a store or a broker. */
export const isStorePort = (port: number): boolean =>
  isBrokerPort(port) || DATASTORE_PORTS.includes(port);

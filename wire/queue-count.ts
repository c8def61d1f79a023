export interface QueueName {
  broker: string;
  queue: string;
}

/** What one of a broker's queues holds, as one sidecar sees it. */
export interface QueueCount extends QueueName {
  /** Messages that wait for a consumer. */
  ready: number;
  /** Those that an execution gave to this sidecar's service, and that it has not acknowledged. */
  unacknowledged: number;
}

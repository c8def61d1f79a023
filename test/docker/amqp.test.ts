import { describeWith } from '../support/requires';
import { sharedBroker } from './amqp/broker';
import { faultTests } from './amqp/faults';
import { transparencyTests } from './amqp/transparency';

describeWith(['docker', 'python:pika', 'python:celery'], 'AMQP on RabbitMQ', () => {
  const broker = sharedBroker();
  describe('without faults', () => transparencyTests(broker));
  describe('under faults', () => faultTests(broker));
});

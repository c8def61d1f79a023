import { EventEmitter } from 'node:events';
import type { Bus, Topics } from '../wire/bus';

/** The bus of a stack whose sidecars run inside the controller's process. */
export class MemoryBus implements Bus {
  private readonly topics = new EventEmitter().setMaxListeners(0);

  publish<T extends keyof Topics>(topic: T, message: Topics[T]): void {
    // Serialised and delivered later, so that nothing works here that would not work over Redis.
    const text = JSON.stringify(message);
    setImmediate(() => this.topics.emit(topic, text));
  }

  subscribe<T extends keyof Topics>(
    topic: T,
    receive: (message: Topics[T]) => void,
  ): Promise<void> {
    this.topics.on(topic, (text: string) => receive(JSON.parse(text) as Topics[T]));
    return Promise.resolve();
  }

  hasListener(topic: keyof Topics): Promise<boolean> {
    return Promise.resolve(this.topics.listenerCount(topic) > 0);
  }

  close(): Promise<void> {
    this.topics.removeAllListeners();
    return Promise.resolve();
  }
}

// The process in a sidecar's container.
import { writeFileSync, writeSync } from 'node:fs';
import { RedisBus } from '../../bus/redis';
import { AUTHORITY_ON_BUS, type RunAuthority } from '../../wire/authority';
import { messageOf } from '../../wire/errors';
import { FATAL_EXIT_CODE, LOG_PREFIXES, READY_FILE } from '../../wire/sidecar-process';
import { ownAddresses, startCapture } from '../capture';
import { socketTables } from '../capture/socket-tables';
import { connectExempt } from '../capture/sockets';
import { Sidecar } from './index';

async function start(): Promise<void> {
  let bus: RedisBus | undefined = undefined;
  const sidecar = new Sidecar({
    id: variable('HECKLER_SIDECAR'),
    service: variable('HECKLER_SERVICE'),
    addresses: ownAddresses,
    sockets: socketTables,
    blockOutside: process.env.HECKLER_BLOCK_OUTSIDE === '1',
    outside: { sharesNetwork: process.env.HECKLER_SHARES_NETWORK === '1' },
    authority: () => fetchAuthority(bus),
  });
  const [, host, port] = /^(.+):(\d+)$/.exec(variable('HECKLER_BUS')) ?? [];
  if (!host) throw new Error('HECKLER_BUS is not of the form host:port');
  const password = variable('HECKLER_BUS_PASSWORD');

  const portsFromInside = process.env.HECKLER_PORTS_FROM_INSIDE?.split(',').map(Number) ?? [];
  await startCapture(sidecar, portsFromInside, (sentence) => report('warning', sentence));
  writeFileSync(READY_FILE, '');
  bus = new RedisBus({ host, port: Number(port), password, connect: connectExempt });
  await sidecar.connect(bus);
}

async function fetchAuthority(bus?: RedisBus): Promise<RunAuthority | null> {
  if (!bus) throw new Error('The bus is not connected yet.');
  return JSON.parse((await bus.fetch(AUTHORITY_ON_BUS)) ?? 'null') as RunAuthority | null;
}

function variable(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set`);
  return value;
}

function report(kind: keyof typeof LOG_PREFIXES, sentence: string): void {
  writeSync(1, `${LOG_PREFIXES[kind]} ${sentence}\n`);
}

start().catch((error: unknown) => {
  report('error', `The sidecar cannot start: ${messageOf(error)}.`);
  process.exit(FATAL_EXIT_CODE);
});

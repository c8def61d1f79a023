import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { codeOf, HecklerError } from '../wire/errors';

export const LOOPBACK = '127.0.0.1';

/** Below the range from which the kernel numbers sockets, any of which could be taken meanwhile. */
const FIRST_PORT = 26_000;
const PORT_COUNT = 6000;

/**
 * A port for a process to listen on later. Another run on this machine could choose the same one
 * before then, and the two would talk to each other's services. So each port has a twin, on which
 * its owner listens until `released` settles or this process ends.
 */
export async function freePort(released?: Promise<unknown>): Promise<number> {
  for (let tries = 0, at = randomInt(PORT_COUNT); tries < PORT_COUNT; tries++, at++) {
    const port = FIRST_PORT + (at % PORT_COUNT);
    const twin = await listenIfFree(port - PORT_COUNT, LOOPBACK);
    const probe = twin && (await listenIfFree(port));
    if (!probe) {
      twin?.close();
      continue;
    }
    await once(probe.close(), 'close');
    twin.unref();
    void released?.then(() => twin.close());
    return port;
  }
  throw new HecklerError(
    'port-taken',
    `No port from ${FIRST_PORT} to ${FIRST_PORT + PORT_COUNT - 1} is free for a local service.`,
    'Stop what is using them.',
  );
}

async function listenIfFree(port: number, host?: string): Promise<Server | undefined> {
  const server = createServer((socket) => socket.destroy()).listen(port, host);
  try {
    await once(server, 'listening');
    return server;
  } catch (error) {
    if (codeOf(error) !== 'EADDRINUSE') throw error;
    return undefined;
  }
}

export async function dial(port: number): Promise<Socket> {
  const socket = connect({ host: LOOPBACK, port, allowHalfOpen: true, noDelay: true });
  await once(socket, 'connect');
  return socket;
}

export async function isListening(port: number): Promise<boolean> {
  try {
    (await dial(port)).destroy();
    return true;
  } catch {
    return false;
  }
}

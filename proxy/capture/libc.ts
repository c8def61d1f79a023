import { constants } from 'node:os';
import { getSystemErrorName } from 'node:util';
import koffi from 'koffi';

// These numbers are the same on x64 and arm64, the two architectures of the image.
export const AF = { unix: 1, ipv4: 2, ipv6: 10, netlink: 16 } as const;
export const SOCK = { stream: 1, raw: 3 } as const;
export const SOL_SOCKET = 1;
const SOCK_NONBLOCK = 0o4000;
const CLOEXEC = 0o2000000;

const libc = koffi.load('libc.so.6');
const socket = libc.func('int socket(int domain, int type, int protocol)');
const dup3 = libc.func('int dup3(int from, int to, int flags)');
const setsockopt = libc.func('int setsockopt(int fd, int level, int name, void *value, int size)');
const getsockopt = libc.func(
  'int getsockopt(int fd, int level, int name, void *value, void *size)',
);

export function openSocket(domain: number, type: number, protocol = 0): number {
  return checked('socket', socket(domain, type | SOCK_NONBLOCK | CLOEXEC, protocol));
}

/** Makes descriptor `to` stand for what `from` does. */
export function replaceDescriptor(from: number, to: number): void {
  checked('dup3', dup3(from, to, CLOEXEC));
}

export function setOption(fd: number, level: number, name: number, value: number): void {
  checked('setsockopt', setsockopt(fd, level, name, Uint32Array.of(value), 4));
}

export function getOption(fd: number, level: number, name: number, size: number): Buffer {
  const value = Buffer.alloc(size);
  checked('getsockopt', getsockopt(fd, level, name, value, Uint32Array.of(size)));
  return value;
}

export function systemError(call: string, errno: number): Error {
  const code = getSystemErrorName(-(errno || constants.errno.EIO));
  return Object.assign(new Error(`${call} ${code}`), { code });
}

function checked(call: string, result: number): number {
  if (result < 0) throw systemError(call, koffi.errno());
  return result;
}

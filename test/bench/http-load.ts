import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { MARK } from '../support/lone-sidecar';

export const run = promisify(execFile);

function cached(name: string, text: string): string {
  mkdirSync('.cache/bench', { recursive: true });
  const path = resolve('.cache/bench', name);
  writeFileSync(path, text);
  return path;
}

/** The command for an HAProxy with one thread, whose one proxy has this rule. With `identity` it serves TLS. */
export function haproxy(port: number, rule: string, identity?: string): string[] {
  const lines = [
    ...['global', 'nbthread 1', 'maxconn 500', 'defaults', 'mode http'],
    ...['timeout connect 30s', 'timeout client 30s', 'timeout server 30s'],
    ...[
      'listen bench',
      `bind 127.0.0.1:${port}${identity ? ` ssl crt ${identity}` : ''}`,
      rule,
      '',
    ],
  ];
  return ['haproxy', '-db', '-f', cached(`haproxy-${rule.split(' ')[0]}.cfg`, lines.join('\n'))];
}

/** Answers every request with 1 KiB of JSON. */
export function dependency(port: number, identity?: string): string[] {
  const seats = Array.from({ length: 14 }, (_, n) => ({
    id: `seat-${1000 + n}`,
    row: 'A',
    price: 10 + n,
    state: 'reserved',
  }));
  const body = cached('body.json', JSON.stringify({ seats }).padEnd(1024));
  const rule = `http-request return status 200 content-type application/json file ${body}`;
  return haproxy(port, rule, identity);
}

/** Marked keep-alive GETs on 32 connections. */
export async function load(port: number, seconds: number, scheme = 'http') {
  const args = [
    ...['--threads', '1', '--connections', '32', '--timeout', '30s'],
    ...['--duration', `${seconds}s`, '--header', `heckler-execution: ${MARK}`],
    `${scheme}://127.0.0.1:${port}/seats?row=A`,
  ];
  const { stdout } = await run('wrk', args);
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(`some requests failed:\n${stdout}`);
  return {
    requests: Number(/(\d+) requests in/.exec(stdout)[1]),
    rate: Number(/Requests\/sec: +([\d.]+)/.exec(stdout)[1]),
  };
}

/** Runs a load on an armed sidecar. Fails unless a record of every request reached the bus. */
export async function recording(sidecar, work: () => Promise<{ requests: number }>) {
  const { result, recorded } = await sidecar.record(work);
  if (recorded < result.requests) throw new Error(`${recorded} of ${result.requests} recorded`);
  return result;
}

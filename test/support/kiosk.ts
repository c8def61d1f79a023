import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { copyProject, heckler } from './heckler';

export const CHARGE = { to: 'BANK', path: '/charges', body: { amount: 5, currency: 'USD' } };
export const TEXT = { to: 'PHONE', path: '/texts', body: { text: 'Thanks' }, soft: true };

/** A copy of the kiosk, a small app that charges and then texts, unless told to take other steps. */
export function kiosk() {
  const root = copyProject('test/fixtures/kiosk');
  const config = join(root, 'heckler.yaml');
  return {
    root,
    steps: (steps, relay) =>
      writeFileSync(join(root, 'steps.json'), JSON.stringify({ kiosk: steps, relay })),
    configure: (changes) =>
      writeFileSync(config, stringify({ ...parse(readFileSync(config, 'utf8')), ...changes })),
    /** Runs a command with --json, and gives the document with the exit code. */
    async json(command, args = [], options = {}) {
      const mode = ['run', 'replay', 'summary'].includes(command) ? ['--mode', 'local'] : [];
      const { code, json } = await heckler(root, [command, '--json', ...mode, ...args], options);
      return { code, ...json };
    },
  };
}

const planOf = ({ faults }) => faults.map(({ to, kind }) => `${to} ${kind}`).join(' + ');

/** `{ 'bank error': 'question' }` */
export const verdictsOf = ({ executions }) =>
  Object.fromEntries(
    executions.slice(1).map((execution) => [planOf(execution), execution.verdict]),
  );

export const executionOf = ({ executions }, plan) =>
  executions.find((execution) => planOf(execution) === plan);

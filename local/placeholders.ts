import { HecklerError } from '../wire/errors';
import { checkService, portsOf, type LocalServices } from './definition';
import { LOOPBACK } from './ports';

const PLACEHOLDER = /\$\{([\w.-]+?)(?::(\d+))?(?:\.(host|port))?\}/g;

export interface Scope {
  caller: string;
  services: LocalServices;
  variables: NodeJS.ProcessEnv;
  /** The loopback port on which the caller reaches a port of another service. */
  route(callee: string, port: number): Promise<number>;
}

/** Fills in `${pay}`, `${pay.host}`, `${pay.port}`, `${mail:8025}` and `${VARIABLE}`. */
export async function fillPlaceholders(text: string, scope: Scope): Promise<string> {
  const values: string[] = [];
  for (const match of text.matchAll(PLACEHOLDER)) values.push(await valueOf(match, scope));
  return text.replace(PLACEHOLDER, () => values.shift() ?? '');
}

async function valueOf(
  [placeholder, name = '', wanted, part]: RegExpMatchArray,
  { caller, services, variables, route }: Scope,
): Promise<string> {
  const service = services[name];
  const variable = variables[name];
  if (!service && variable !== undefined) return variable;
  checkService(services, name, `${caller} refers to`);

  const port = service && portsOf(service).find((port) => !wanted || port === Number(wanted));
  if (port === undefined) {
    throw new HecklerError(
      'unknown-port',
      `${caller} refers to ${placeholder}, but ${name} has no ${wanted ? `port ${wanted}` : 'port'}.`,
      `Set \`port\` for ${name} under \`local:\` in heckler.yaml.`,
    );
  }
  if (part === 'host') return LOOPBACK;
  const routed = await route(name, port);
  return part === 'port' ? String(routed) : `${LOOPBACK}:${routed}`;
}

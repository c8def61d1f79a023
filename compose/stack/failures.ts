import { HecklerError } from '../../wire/errors';
import { lastLines } from '../../wire/last-lines';
import { LOG_PREFIXES } from '../../wire/sidecar-process';
import type { Engine } from '../engine/api';
import { lastLog, serviceOf, type Container } from '../engine/containers';
import type { PrivateCopy } from './private-copy';

export function portTaken(port: string | number, detail?: string): HecklerError {
  return new HecklerError(
    'port-taken',
    `Host port ${port} is taken, perhaps by your own running stack.`,
    'Stop what uses it, or pass --free-ports and have the test read the HECKLER_URL_* variables.',
    detail,
  );
}

/** How engines say that a host port is taken. The first that fits names the host's port. */
const TAKEN_PORT = [
  // Engine 28 goes on to the container's address: `0.0.0.0:8080:172.18.0.2:80/tcp`.
  /failed to bind host port (?:for )?(?:\[[^\]]*\]|[^\s:]*):(\d+)\S*: address already in use/i,
  /:(\d+)(?:\/\w+)?(?: failed: port is already allocated|: (?:bind: )?address already in use)/i,
];

export function takenPortIn(stderr: string): string | undefined {
  return TAKEN_PORT.map((wording) => wording.exec(stderr)?.[1]).find(Boolean);
}

export const clashesOnSubnet = (stderr: string): boolean => /pool overlaps/i.test(stderr);

/** Explains a `docker compose up` that failed, or that ran out of time. */
export async function upFailure(copy: PrivateCopy, stderr: string): Promise<HecklerError> {
  const detail = lastLines(stderr, 3);
  const port = takenPortIn(stderr);
  if (port) return portTaken(port, detail);
  if (clashesOnSubnet(stderr)) {
    const subnets = Object.values(copy.wrapping.model.networks)
      .flatMap(({ ipam }) => ipam?.config ?? [])
      .flatMap(({ subnet }) => subnet ?? []);
    return new HecklerError(
      'subnet-taken',
      `The app has static addresses in ${subnets.join(', ')}, where another network already is, perhaps that of your own stack.`,
      'Remove that network with `docker compose down`. If the services call each other only by name, --free-ports frees their addresses too.',
      detail,
    );
  }
  if (/non-overlapping IPv4 address pool|fully subnetted/.test(stderr)) {
    return new HecklerError(
      'no-address-pool',
      'Docker has no addresses left for another network.',
      'Use fewer workers, or remove networks that you no longer need (`docker network ls`).',
      detail,
    );
  }
  const containers = [...(await copy.containers()).values()];
  const culprit =
    containers.find(hasFailed) ??
    containers.find(({ State }) => State.Health?.Status === 'starting');
  if (culprit && !/Error response from daemon/.test(stderr)) {
    return serviceFailure(copy.engine, culprit);
  }
  return new HecklerError(
    /NET_ADMIN/.test(stderr) ? 'no-net-admin' : 'start-failed',
    'Compose could not start the stack.',
    'Check that `docker compose up` works without Heckler, then run `heckler doctor`.',
    lastLines(stderr, 10),
  );
}

export function hasFailed({ State }: Container): boolean {
  return State.Status === 'exited' ? State.ExitCode !== 0 : State.Health?.Status === 'unhealthy';
}

/** For a service that failed, or that has yet to take this `step` when the time is up. */
export async function serviceFailure(
  engine: Engine,
  container: Container,
  step?: string,
): Promise<HecklerError> {
  const { Status, ExitCode, Health } = container.State;
  const service = serviceOf(container);
  const log = (await lastLog(engine, container)) || '(Its log is empty.)';
  const next = 'Check that `docker compose up --wait` passes without Heckler.';
  if (Status === 'exited' || Status === 'restarting') {
    const message = `The service ${service} exited with code ${ExitCode} while starting.`;
    return new HecklerError('service-exited', message, next, log);
  }
  const check = Health?.Log?.at(-1)?.Output.trim();
  return new HecklerError(
    'never-healthy',
    Health && Health.Status !== 'healthy'
      ? `The service ${service} never got healthy.`
      : `The service ${service} did not ${step ?? 'start'} in time.`,
    `${next} If it is only slow, raise --start-timeout.`,
    check ? `${log}\nIts last health check said: ${lastLines(check, 5)}` : log,
  );
}

/** For a sidecar that has ended, or that does not answer. */
export async function sidecarFailure(
  engine: Engine,
  service: string,
  container?: Container,
): Promise<HecklerError> {
  const log = container ? await lastLog(engine, container) : '';
  const detail = log.replaceAll(`${LOG_PREFIXES.error} `, '');
  if (/NET_ADMIN/.test(log)) {
    return new HecklerError(
      'no-net-admin',
      `The sidecar of ${service} was denied the NET_ADMIN capability, which it needs to intercept calls.`,
      'Use an engine that grants `cap_add: [NET_ADMIN]`, or describe the app under `local` in heckler.yaml.',
      detail,
    );
  }
  const message = `The sidecar of ${service} did not get ready.`;
  return new HecklerError('sidecar-failed', message, 'Run `heckler doctor`.', detail);
}

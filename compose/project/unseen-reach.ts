import { HecklerError } from '../../wire/errors';
import { sidecarAround, type StackMember } from './layout';

/** The socket itself, or the folder that it is usually in. */
const ENGINE_SOCKET = /(^|\/)(docker|podman)\.sock$|^(\/var)?\/run\/?$/;

/** Refuses services that could act outside the private stack in every execution, with nobody to see it. */
export function refuseUnseenReach(members: StackMember[], allowed: string[]): void {
  const reasons = new Map<string, string>();
  for (const member of members) {
    const reason = whyItReachesOut(member, members);
    if (reason && !allowed.includes(member.service)) reasons.set(member.service, reason);
  }
  if (reasons.size === 0) return;
  const services = [...reasons.keys()];
  throw new HecklerError(
    'outside-service',
    `Heckler cannot keep ${services.join(', ')} inside the private stack, so nothing was started.`,
    `Change that for your tests, or pass --allow-outside ${services.join(',')} if it can do no harm in hundreds of executions.`,
    [...reasons].map(([service, reason]) => `${service}: ${reason}`).join('\n'),
  );
}

function whyItReachesOut(
  { name, definition, unwrappable }: StackMember,
  members: StackMember[],
): string | undefined {
  const { volumes = [], network_mode: mode, labels, provider } = definition;
  // A socket that is mounted read-only still takes every command.
  if (definition.use_api_socket || volumes.some(({ source = '' }) => ENGINE_SOCKET.test(source)))
    return "it has the engine's socket, and so can route to your own containers or change them";
  const isChosen = labels?.['heckler.wrap'] === 'false';
  const joinsAnother = mode?.startsWith('service:');
  if (sidecarAround(members, name) || joinsAnother || mode === 'none' || isChosen || provider)
    return undefined;
  return `${unwrappable}, so its calls can be neither seen nor held back`;
}

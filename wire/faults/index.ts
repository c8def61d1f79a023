import type { ProtocolName } from '../call';
import { HecklerError } from '../errors';
import { PROTOCOL_TRAITS, traitsOf } from '../protocols';
import type { ProtocolTraits } from '../protocols/traits';
import { corrupt } from './corrupt';
import { customerDouble } from './customer-double';
import { customerRetry } from './customer-retry';
import type { FaultDefinition, Interference, Phase } from './definition';
import { delay } from './delay';
import { duplicate } from './duplicate';
import { error } from './error';
import { outage } from './outage';
import { replyError } from './reply-error';
import { replyLost } from './reply-lost';
import { replyTimeout } from './reply-timeout';
import { reset } from './reset';
import { stall } from './stall';
import { timeout } from './timeout';
import { truncate } from './truncate';

export const FAULTS: readonly FaultDefinition[] = [
  error,
  reset,
  timeout,
  replyLost,
  replyTimeout,
  replyError,
  truncate,
  stall,
  corrupt,
  delay,
  duplicate,
  outage,
  customerRetry,
  customerDouble,
];

/** A fault as the user wrote it, with its parameter applied. */
export interface FaultKind {
  /** `error:503` */
  text: string;
  definition: FaultDefinition;
  phase: Phase;
  interference: Interference;
  description: string;
  appliesTo(protocol: ProtocolName): boolean;
}

export function parseFault(text: string): FaultKind {
  const colon = text.indexOf(':');
  const name = colon < 0 ? text : text.slice(0, colon);
  const parameter = colon < 0 ? undefined : text.slice(colon + 1);
  const definition = FAULTS.find((fault) => fault.name === name);
  if (!definition) {
    const names = FAULTS.map((fault) => fault.name).join(', ');
    throw new HecklerError(
      'unknown-fault',
      `There is no fault named "${name}".`,
      `Use one of: ${names}.`,
    );
  }
  if (parameter !== undefined) checkParameter(definition, parameter);

  const interference = definition.interference(parameter);
  const code = definition.parameter === 'code' ? parameter : undefined;
  return {
    text,
    definition,
    phase: interference.deliveries === 0 ? 'before' : 'after',
    interference,
    description: definition.describe(parameter),
    appliesTo(protocol) {
      const traits = traitsOf(protocol);
      return canLand(definition, traits) && (code === undefined || definesCode(traits, code));
    },
  };
}

/** Whether a protocol's relay can do all that a fault asks of it. */
function canLand(definition: FaultDefinition, { relay, servesCustomers }: ProtocolTraits): boolean {
  if (definition.customer && !servesCustomers) return false;
  const { deliveries, answer } = definition.interference();
  return deliveries <= relay.mostDeliveries && relay.answers.includes(answer.type);
}

const definesCode = ({ errorCodes }: ProtocolTraits, code: string): boolean =>
  errorCodes?.pattern.test(code) ?? false;

function checkParameter({ name, parameter }: FaultDefinition, value: string): void {
  const refuse = (next: string): never => {
    throw new HecklerError('bad-fault', `"${name}:${value}" is not a valid fault.`, next);
  };
  if (parameter === undefined) refuse(`Write "${name}" alone: it takes nothing after a colon.`);
  if (parameter === 'milliseconds' && !/^\d{1,7}$/.test(value)) {
    refuse(`Give whole milliseconds, as in ${name}:500.`);
  }
  if (parameter === 'code' && !PROTOCOL_TRAITS.some((traits) => definesCode(traits, value))) {
    const examples = PROTOCOL_TRAITS.flatMap(({ errorCodes }) => errorCodes?.example ?? []);
    refuse(`Give ${examples.slice(0, -1).join(', ')} or ${examples.at(-1)}.`);
  }
}

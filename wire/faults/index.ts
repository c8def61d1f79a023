import type { CallRecord, CallRole, ProtocolName } from '../call';
import { HecklerError } from '../errors';
import { PROTOCOL_TRAITS, traitsOf } from '../protocols';
import type { ProtocolTraits } from '../protocols/traits';
import { corrupt } from './corrupt';
import { crash } from './crash';
import { customerDouble } from './customer-double';
import { customerRetry } from './customer-retry';
import type { FaultDefinition, Interference, Phase } from './definition';
import { delay } from './delay';
import { duplicate } from './duplicate';
import { error } from './error';
import { outage } from './outage';
import { overtaken } from './overtaken';
import { race } from './race';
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
  crash,
  customerRetry,
  customerDouble,
  race,
  overtaken,
];

type FaultPoint = Pick<
  CallRecord,
  'protocol' | 'operation' | 'streamed' | 'delivery' | 'notification'
>;

/** A fault as the user wrote it, with its parameter applied. */
export interface FaultKind {
  /** `error:503` */
  text: string;
  definition: FaultDefinition;
  phase: Phase;
  interference: Interference;
  description: string;
  appliesTo(protocol: ProtocolName): boolean;
  /** Whether it could fire on this call, which its protocol alone does not settle. */
  appliesToCall(call: FaultPoint): boolean;
  /** Whether it is tried on this call when the user names no faults. */
  isDefaultOn(call: CallRole): boolean;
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
  const appliesTo = (protocol: ProtocolName): boolean => {
    const traits = traitsOf(protocol);
    if (definition.customer && !traits.servesCustomers) return false;
    if (definition.protocols?.includes(protocol) === false) return false;
    return canDo(traits.relay, interference) && (code === undefined || definesCode(traits, code));
  };
  return {
    text,
    definition,
    phase: interference.deliveries === 0 ? 'before' : 'after',
    interference,
    description: definition.describe(parameter),
    appliesTo,
    appliesToCall: (call) =>
      (faultsOfStoreDelivery(call)?.includes(name) ?? appliesTo(call.protocol)) &&
      suits(call, interference, code),
    // A broker answers most faults on a delivery by delivering again, which `duplicate` tries.
    isDefaultOn: (call) => definition.byDefault?.fits(call) ?? !call.delivery,
  };
}

function faultsOfStoreDelivery(call: FaultPoint): readonly string[] | undefined {
  const faults = call.delivery ? traitsOf(call.protocol).deliveryFaults : undefined;
  return call.notification ? faults?.notification : faults?.job;
}

/** Whether a relay can do all that a fault asks of it. */
function canDo(relay: ProtocolTraits['relay'], { deliveries, answer }: Interference): boolean {
  return deliveries <= relay.mostDeliveries && relay.answers.includes(answer.type);
}

function suits(call: FaultPoint, interference: Interference, code = ''): boolean {
  const { limitedOn, furtherErrors } = traitsOf(call.protocol);
  const needsWhole = interference.deliveries === 2 || interference.answer.type === 'garbled';
  if (call.streamed && needsWhole) return false;
  if (limitedOn?.operations.test(call.operation) && !canDo(limitedOn.relay, interference))
    return false;
  return furtherErrors?.[code]?.test(call.operation) ?? true;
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
  if (parameter === 'repeat' && value !== 'repeat') refuse(`Write "${name}" or "${name}:repeat".`);
  if (parameter === 'code' && !PROTOCOL_TRAITS.some((traits) => definesCode(traits, value))) {
    const examples = PROTOCOL_TRAITS.flatMap(({ errorCodes }) => errorCodes?.example ?? []);
    refuse(`Give ${examples.slice(0, -1).join(', ')} or ${examples.at(-1)}.`);
  }
}

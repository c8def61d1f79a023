// How the calls that queue and deliver jobs are named, whichever store or broker keeps them.

const QUEUEING = 'queue the ';

export const queueingOperation = (title: string): string => `${QUEUEING}job ${title}`;

export const deliveryOperation = (title: string): string => `deliver the job ${title}`;

/** What such a call leaves behind: `job receipts`. */
export function jobNounOf(operation: string): string | undefined {
  return operation.startsWith(QUEUEING)
    ? operation.slice(QUEUEING.length).replace(/ \(.*/, '')
    : undefined;
}

/** Whether the two operations name the same kind of job. */
export const deliversSame = (delivery: string, queueing: string): boolean =>
  delivery === `deliver the ${jobNounOf(queueing)}`;

/** Of a job or of a notification. A sighting has only its operation to say so. */
export const isDeliveryOperation = (operation: string): boolean => operation.startsWith('deliver ');

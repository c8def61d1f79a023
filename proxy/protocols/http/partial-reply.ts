// How much of a reply the caller gets before it is cut or stalled, in any version of HTTP.

/** The blank line after an event, in the HTML standard's event streams. */
const END_OF_EVENT = /\n\n|\r\n\r\n/g;

/** A stream is followed until it has this many events, so that some can arrive and some be lost. */
export const EVENTS_TO_GATHER = 3;

/** Or until it has come in this many pieces: a compressed stream shows no events. */
export const MOST_PIECES = 16;

/** Many clients throw away what they have not yet handed on, when a cut comes right behind it. */
export const LINGER_MS = 100;

export const eventsIn = (body: Buffer): number =>
  body.toString('latin1').match(END_OF_EVENT)?.length ?? 0;

/** Half of a body. Of an event stream, never less than the first event. */
export function firstPartOf(body: Buffer, isEventStream: boolean): Buffer {
  const [first] = isEventStream ? body.toString('latin1').matchAll(END_OF_EVENT) : [];
  return body.subarray(0, Math.max(body.length >> 1, first ? first.index + first[0].length : 0));
}

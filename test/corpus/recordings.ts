// A tape's healthy recordings, and ways to make of them what a fault might have led to.
import { learn } from '../../controller/analysis/interpret/learn';
import { Redactor } from '../../wire/redaction';
import { entriesIn } from './entries';
import { readTape } from './tape';

export function learningOf(tape) {
  const { config, learnings, taken } = readTape(entriesIn().find(({ name }) => name === tape).tape);
  return { config, taken, ...learnings.at(-1) };
}

export function learnFrom({ recordings, lessons, config }) {
  const redactor = new Redactor([]);
  return { ...learn(recordings, lessons, redactor, config, []), redactor };
}

export function mapTexts(data, change) {
  if (typeof data === 'string') return change(data);
  if (Array.isArray(data)) return data.map((item) => mapTexts(item, change));
  if (data === null || typeof data !== 'object' || data instanceof Set || data instanceof Map)
    return data;
  return Object.fromEntries(Object.entries(data).map(([key, it]) => [key, mapTexts(it, change)]));
}

/** The same recording, in which the customer got this body. */
export function replying(recording, data, status = '200') {
  const body = JSON.stringify(data);
  const records = recording.records.map((call) => {
    if (call.parentKey !== null) return call;
    const reply = { ...call.reply, body, result: status };
    if (status >= '500') reply.class = 'server-error';
    const exactReply = { ...call.exactReply, body: Buffer.from(body).toString('base64') };
    return { ...call, reply, exactReply };
  });
  return { ...recording, records };
}

// A healthy run that fails ends the command before anything is stored, so its evidence is kept here.
import { stripVTControlCharacters } from 'node:util';
import type { CallRecord } from '../../../wire/call';
import { lastLines } from '../../../wire/last-lines';
import type { Redactor } from '../../../wire/redaction';
import { privateFolder } from '../../config/folders';
import type { Recording } from '../../model/recording';
import { ensurePrivateFolder, shown, writeWhole } from '../../store/files';

const CALLS_SHOWN = 8;
const LOG_LINES_SHOWN = 5;
const LONGEST_LINE = 160;

/** Saves the calls and the services' logs, and returns the part of them that is worth showing. */
export function keepFailedRun(root: string, recording: Recording, redactor: Redactor): string {
  const calls = recording.records.toSorted((a, b) => a.startedAt - b.startedAt);
  const logs = Object.entries(recording.logs)
    .filter(([, log]) => log.trim() !== '')
    .map(([service, log]) => [service, redactor.text(stripVTControlCharacters(log))] as const);
  if (calls.length + logs.length === 0) return '';

  const file = privateFolder(root, 'failed-healthy-run.json');
  const kept = {
    output: recording.test?.output,
    calls: calls.map(evidenceOf),
    logs: Object.fromEntries(logs),
  };
  const redacted = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? redactor.text(value) : value;
  ensurePrivateFolder(root);
  writeWhole(file, `${JSON.stringify(kept, redacted, 2)}\n`);

  const lines = [
    ...callsSection(calls).map((line) => redactor.text(line)),
    ...logs.flatMap(([service, log]) =>
      section(`The log of ${service} ends:`, lastLines(log, LOG_LINES_SHOWN).split('\n')),
    ),
  ];
  return [...lines.map(clipped), `All its calls and logs are in ${shown(file)}.`].join('\n');
}

/** A record also has fields that were never redacted. */
function evidenceOf(call: CallRecord): Partial<CallRecord> {
  const { from, to, protocol, operation, query, request, reply, ending } = call;
  return { from, to, protocol, operation, query, request, reply, ending };
}

function callsSection(calls: CallRecord[]): string[] {
  const failed = calls.filter(({ reply }) => reply?.class !== 'success');
  return failed.length > 0
    ? section('Its last calls that failed:', failed.slice(-CALLS_SHOWN).map(callLine))
    : section('Its last calls, none of which failed:', calls.slice(-CALLS_SHOWN).map(callLine));
}

const callLine = ({ from, to, operation, reply, ending }: CallRecord): string =>
  `${reply?.result ?? ending}  ${from} → ${to} ${operation}`;

const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`)] : [];

const clipped = (line: string): string =>
  line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line;

import { HecklerError } from '../../../wire/errors';
import { isAllowed } from '../../../wire/outside';
import type { Recording } from '../../model/recording';
import type { HealthySeries } from './healthy-series';

/** Says what becomes of the calls that leave the stack. */
export function noteOutsideHosts(series: HealthySeries, latest: Recording): void {
  const { config, emit } = series.context;
  const calls = [...latest.records, ...latest.sightings].filter(
    ({ outside, to }) => outside && !isAllowed(config.allowOutside, to),
  );
  const hostsOf = (protocols: string[]): string[] => [
    ...new Set(calls.filter(({ protocol }) => protocols.includes(protocol)).map(({ to }) => to)),
  ];
  const [recorded, mailed] = [hostsOf(['http', 'grpc']), hostsOf(['smtp'])];
  if (config.queue !== undefined && recorded.length > 0) {
    throw new HecklerError(
      'outside-host',
      `The app calls ${recorded.join(', ')}, outside the private stack, and each of the queue's workers would call it again.`,
      `Use --workers in place of --queue, or give the run and its workers --allow-outside ${recorded.join(',')}.`,
    );
  }
  const sentences = [
    ...recorded.map(
      (host) =>
        `${host} is outside the stack. It got the calls of one healthy run, and every other run is answered from that recording. --allow-outside ${host} sends it them all.`,
    ),
    ...mailed.map(
      (host) => `${host} is outside the stack, so Heckler accepts its mail and sends none on.`,
    ),
  ];
  for (const text of sentences.filter((sentence) => !series.notices.includes(sentence))) {
    emit({ type: 'step', text });
    series.notices.push(text);
  }
}

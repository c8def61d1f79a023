// The third step: sets aside the differences that a rule excuses, and those in internal records.
import type { EffectDifference, Excuse, Records, ValueChange } from '../../../model/difference';
import { compare } from '../../../model/fingerprint';
import { uniqueBy } from '../../../model/group';
import type { Differences, RequestFindings } from '../differences/differ';
import { type EffectFinding, fieldsUpdated } from '../differences/effects';
import type { ReplyFinding } from '../differences/replies';
import { asFirstUse } from '../history/first-use';
import type { History, Roles } from '../history/history';
import { isInternal, placedAmong } from '../history/records';
import { BEFORE_FAULT, excuseFor, isBeforeFault } from './rules';
import { isAmong, type Variation } from './variations';

export interface ExplainedRequest {
  findings: RequestFindings;
  reply: ReplyFinding;
  effects: EffectDifference[];
  /** Every effect that differs, with those that were set aside marked. */
  unexplained: EffectDifference[];
  /** The customer sent it of their own accord, and nothing came of it. */
  isAside?: boolean;
}

interface ExplainedEffect {
  rest?: EffectDifference;
  whole: EffectDifference;
}

export interface Explained {
  requests: ExplainedRequest[];
  internal: Records[];
  excuses: Excuse[];
}

const VARIES = 'healthy runs show the same';
const STRAY_READ = 'no healthy run got a reply to this read, but every other reply was as usual';

export function explain(
  { requests }: Differences,
  history: History,
  roles: Roles,
  variations: Variation[],
): Explained {
  const internal: Records[] = [];
  const excuses = [...(history.excuses ?? [])];
  const measured = (about: string, because: string): void =>
    void excuses.push({ basis: 'measured', about, because });
  const varies = (of: string, change: ValueChange): boolean => {
    const isUsual = isAmong(variations, { ...change, of });
    if (isUsual) measured(`${change.path} of ${of}`, VARIES);
    return isUsual;
  };

  function explainReply(request: RequestFindings): ReplyFinding {
    const {
      reply,
      attempts: [{ name }],
    } = request;
    const about = `the reply to ${name}`;
    if (reply.racing.length > 0) measured(about, 'it was read while work on it was under way');
    if (reply.reply.length > 0 && isBeforeFault(request)) {
      measured(about, BEFORE_FAULT);
      return { ...reply, reply: [] };
    }
    return { ...reply, reply: reply.reply.filter((change) => !varies(name, change)) };
  }

  const firstUseOf = ({ seen, usual }: EffectFinding): Records | undefined =>
    usual && asFirstUse(seen ?? usual, roles, history.period);

  /** What is left of it for the outcome, and how it is listed among all that differs. */
  function explainEffect(finding: EffectFinding, request: RequestFindings): ExplainedEffect {
    const { difference, seen, usual } = finding;
    const { failed } = request.reply;
    const versions = [seen, usual].filter((version) => version !== undefined);
    // A cache's row may have been paired with a setting's in the same table, and must not hide it.
    const places = versions.flatMap((version) => placedAmong(version, roles) ?? []);
    const { records: table, role } = places.find((it) => !isInternal(it.role)) ?? places[0] ?? {};
    const excuse = excuseFor(finding, { request, history, role });
    if (excuse) {
      excuses.push(excuse);
      const ofQueue = role?.type === 'queue' || undefined;
      // What a failed request leaves in place of its record is excused, but the record is not there.
      const isLacking = failed && difference.type === 'changed' && !ofQueue && !isInternal(role);
      return {
        whole: { ...difference, excused: true, records: table, ofQueue },
        rest: isLacking ? { ...difference, type: 'missing', changes: undefined } : undefined,
      };
    }
    // A column that only says when its row was last touched is internal, even in a customer's record.
    const stamps = versions.flatMap(({ stamped = [] }) => stamped);
    const isStampAlone = stamps.length > 0 && versions.every((it) => !fieldsUpdated(it).length);
    const column = (field: string): Records => ({
      type: 'column',
      name: `${table?.name}.${field}`,
      looksLike: 'the time of the last change',
    });
    if (table && (role?.type === 'internal' || isStampAlone)) {
      const records =
        role?.type === 'internal' ? [{ ...table, looksLike: role.looksLike }] : stamps.map(column);
      // A failed request is not expected to get as far as its own records.
      if (!failed || difference.type !== 'missing') internal.push(...records);
      return { whole: { ...difference, records: records[0] } };
    }
    // The next request would have left the same. But if a request does nothing else, that is its work.
    const firstUse = failed && firstUseOf(finding);
    if (firstUse && !(request.attempts[0].write && request.effects.every(firstUseOf))) {
      if (difference.type !== 'missing') internal.push(firstUse);
      return { whole: { ...difference, records: firstUse } };
    }
    const paths = (difference.changes ?? []).map(({ path }) => path);
    internal.push(...paths.filter((path) => stamps.includes(path)).map(column));
    const isKept = (change: ValueChange): boolean =>
      !stamps.includes(change.path) && !varies(difference.name, change);
    return { whole: difference, rest: withChanges(difference, isKept, failed) };
  }

  // A page may send a read only now and then. Its script knows of a fault only through the replies.
  const healthyRuns = Math.max(...requests.map(({ usual }) => usual.length));
  const strays = requests.filter((request) => isStrayRead(request, healthyRuns));
  const isAllAsUsual = requests
    .filter((request) => !strays.includes(request))
    .every(
      ({ usual, reply }) =>
        usual.length === 0 ||
        (reply.reply.length === 0 && !reply.failed && !reply.status && !reply.gotFirst),
    );
  const explained = requests.map((request): ExplainedRequest => {
    const all = request.effects.map((finding) => explainEffect(finding, request));
    const effects = all.flatMap(({ rest }) => rest ?? []);
    const isAside = isAllAsUsual && effects.length === 0 && strays.includes(request);
    if (isAside) measured(request.attempts[0].name, STRAY_READ);
    const unexplained = all.map(({ whole }) => whole);
    return { findings: request, reply: explainReply(request), effects, unexplained, isAside };
  });
  return {
    requests: explained,
    internal: uniqueBy(internal, ({ name }) => name).sort((a, b) => compare(a.name, b.name)),
    excuses: uniqueBy(excuses, ({ about, because }) => `${about} ${because}`),
  };
}

/** Not every healthy run sent it, and any that did left it waiting, as a browser does that is closed. */
const isStrayRead = (
  { usual, attempts, reply: { got } }: RequestFindings,
  healthyRuns: number,
): boolean =>
  usual.length < Math.max(1, healthyRuns) &&
  usual.every(({ value }) => value.replies.every((reply) => reply.got === 'waiting')) &&
  attempts.every(({ write, faulted }) => !write && !faulted) &&
  (got === 'success' || got === 'waiting');

/** With none of its changes left, a record is as usual, which matters only if its request failed. */
function withChanges(
  difference: EffectDifference,
  isKept: (change: ValueChange) => boolean,
  failed: boolean,
): EffectDifference | undefined {
  const { changes: all = [], ...bare } = difference;
  const changes = all.filter(isKept);
  if (changes.length > 0) return { ...bare, changes };
  if (bare.type !== 'changed') return bare;
  return failed ? { ...bare, type: 'remains' } : undefined;
}

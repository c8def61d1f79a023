/** A fault that really fired in this execution. */
export interface FiredFault {
  call: string;
  from: string;
  to: string;
  protocol: string;
  /** `POST /payment_intents/:id/confirm`; for a mail, `MAIL`. */
  operation: string;
  /** The operation with what tells the call from its siblings, such as a mail's subject. */
  label: string;
  /** 1, or more for a retry. */
  occurrence: number;
  /** As planned: `error`, `error:429`, `reply-lost`. */
  kind: string;
  /** Whether the fault landed before the dependency did the work, or after. */
  phase: 'before' | 'after';
}

export interface FaultFilter {
  /** The callee. */
  service?: string;
  /** The operation or label; `*` stands for any text. */
  operation?: string;
  phase?: 'before' | 'after';
  /** `error` also selects `error:429`. */
  kind?: string;
}

/** What a test saw, in the form that its checks take. */
export interface Seen {
  /** The reply to the customer; null when there was none. */
  reply?: { status: number; body?: unknown } | null;
  /** Business state by name, usually a list of records each. */
  observations: Record<string, unknown>;
}

/** Throws when what was seen is wrong. It must judge its argument alone, and not read the app. */
export type Check<S extends Seen> = (seen: S) => unknown;

/** The faults that have fired so far. None outside Heckler. */
export async function firedFaults(filter: FaultFilter = {}): Promise<FiredFault[]> {
  const query = new URLSearchParams(Object.entries(filter).filter(([, value]) => value));
  return (await ask<{ faults: FiredFault[] }>(`faults?${query}`))?.faults ?? [];
}

/** Reports business state as part of this execution's outcome. */
export async function observe(observations: Seen['observations']): Promise<void> {
  await ask('observations', { observations });
}

/**
 * Reports what the test saw and runs every check on it, throwing the first failure. When all pass,
 * Heckler's controls (wrong variants of `seen`) are put to the same checks.
 */
export async function verify<S extends Seen>(
  seen: S,
  checks: Check<S> | Record<string, Check<S>>,
): Promise<void> {
  const named = typeof checks === 'function' ? { [checks.name || 'checks']: checks } : checks;
  const failures = await failuresOf(seen, named);
  const reported = { reply: seen.reply, observations: seen.observations };
  const answer = await ask<{ controls: { id: string; seen: Seen }[] }>('checks', {
    seen: reported,
    failed: [...failures.keys()],
  });
  for (const failure of failures.values()) throw failure;
  if (!answer) return;

  // Controls arrive as JSON. Checks that cannot read that would seem to reject every one.
  const copy = JSON.parse(JSON.stringify(reported)) as Seen;
  for (const [name, cause] of await failuresOf({ ...seen, ...copy }, named)) {
    throw new Error(
      `The check "${name}" fails on a JSON copy of what was seen, so controls would prove nothing. Give verify() plain data: no Date, Map or class instance.`,
      { cause },
    );
  }

  const results = [];
  for (const control of answer.controls) {
    const rejections = await failuresOf({ ...seen, ...control.seen }, named);
    results.push({ id: control.id, rejected: rejections.size > 0 });
  }
  await ask('controls', { results });
}

async function failuresOf<S extends Seen>(
  seen: S,
  checks: Record<string, Check<S>>,
): Promise<Map<string, unknown>> {
  const failures = new Map<string, unknown>();
  for (const [name, check] of Object.entries(checks)) {
    try {
      await check(seen);
    } catch (error) {
      failures.set(name, error);
    }
  }
  return failures;
}

async function ask<T>(route: string, body?: object): Promise<T | null> {
  const { HECKLER_API: api, HECKLER_EXECUTION: execution, HECKLER_TOKEN: token } = process.env;
  if (!api || !execution) return null;
  const response = await fetch(`${api}/v1/executions/${execution}/${route}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  if (!response.ok)
    throw new Error(`Heckler answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as T;
}

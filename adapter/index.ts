// The name is repeated here so that the published types stand alone.
const EXECUTION_HEADER = 'heckler-execution';

/** The headers that mark a request as the one under test. Empty outside Heckler. */
export function headers(): Record<string, string> {
  const execution = process.env.HECKLER_EXECUTION;
  return execution ? { [EXECUTION_HEADER]: execution } : {};
}

/** The global `fetch`, marking each request. Use the plain one for set-up and checks. */
export function fetch(input: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const marked = new Headers(init.headers ?? (input instanceof Request ? input.headers : {}));
  for (const [name, value] of Object.entries(headers())) marked.set(name, value);
  return globalThis.fetch(input, { ...init, headers: marked });
}

import { request } from 'undici';

/** How long the ticket service waits for any dependency. */
export const TIMEOUT_MS = 1000;

/** The dependency answered, but not with a success. */
export class Refusal extends Error {
  constructor(readonly status: number) {
    super(`answered ${status}`);
  }
}

export async function call<T>(method: 'GET' | 'POST', url: string, body?: object): Promise<T> {
  const response = await request(url, {
    method,
    headers: body && { 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const text = await response.body.text();
  if (response.statusCode >= 300) throw new Refusal(response.statusCode);
  return JSON.parse(text) as T;
}

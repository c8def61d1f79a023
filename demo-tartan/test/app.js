// Heckler says where its private copy of the app is. The defaults are the ports in compose.yaml.
const urls = {
  gateway: process.env.HECKLER_URL_GATEWAY ?? 'http://127.0.0.1:4100',
  pay: process.env.HECKLER_URL_PAY ?? 'http://127.0.0.1:4101',
  mail: process.env.HECKLER_URL_MAIL ?? 'http://127.0.0.1:4102',
  sms: process.env.HECKLER_URL_SMS ?? 'http://127.0.0.1:4103',
};

const TIMEOUT_MS = 10_000;

/** Posts to the gateway. The body of the reply is null unless it is JSON. */
async function post(path, body, send = fetch) {
  const response = await send(urls.gateway + path, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  return { status: response.status, body: await response.json().catch(() => null) };
}

async function succeed(method, url) {
  const response = await fetch(url, { method, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`${method} ${url} answered ${response.status}`);
  return response;
}

async function list(service, path) {
  const response = await succeed('GET', urls[service] + path);
  return (await response.json()).data;
}

async function reset() {
  await Promise.all(Object.values(urls).map((url) => succeed('POST', `${url}/reset`)));
}

module.exports = { list, post, reset };

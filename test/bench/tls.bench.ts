// HTTPS on both sides of one proxy on one core. Needs Linux, two cores, haproxy, wrk, redis-server and openssl.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { authorityNamed, certify, runTrusting } from '../support/certificates';
import { scratch } from '../support/heckler';
import { loneSidecar } from '../support/lone-sidecar';
import type { Processes } from '../support/processes';
import { offFirstCore, ON_FIRST_CORE, throughputs, withCpu } from './cores';
import { dependency, haproxy, load, recording } from './http-load';
import { type Figure, interleave, ratio } from './rounds';

const SECONDS = 2;

async function measure(processes: Processes): Promise<Figure[]> {
  const issuer = authorityNamed('bench');
  const { cert, key } = certify('dependency', { issuer });
  const identity = join(scratch(), 'identity.pem');
  writeFileSync(identity, cert + key);

  const { port: upstream } = await processes.serve((port) => dependency(port, identity));
  const sidecar = await loneSidecar(processes, upstream, ON_FIRST_CORE);
  await sidecar.openTls(runTrusting(issuer.certFile).authority);
  const rule = `server one 127.0.0.1:${upstream} ssl ca-file ${issuer.certFile}`;
  const rival = await processes.serve((port) => [
    ...ON_FIRST_CORE,
    ...haproxy(port, rule, identity),
  ]);
  const contenders = {
    'Heckler, recording': withCpu(sidecar, () =>
      recording(sidecar, () => load(sidecar.port, SECONDS, 'https')),
    ),
    HAProxy: withCpu(rival, () => load(rival.port, SECONDS, 'https')),
  };
  await interleave(contenders, 2);

  const results = await interleave(contenders);
  const [ours, theirs] = Object.values(results).map((rounds) => rounds.map(({ rate }) => rate));
  return [
    ...throughputs(results, 'req/s'),
    ratio('Heckler, recording, against HAProxy', ours, theirs, 0.25),
  ];
}

export default () => offFirstCore(measure);

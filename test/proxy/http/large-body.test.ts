import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { Readable } from 'node:stream';
import { loneSidecar, MARK } from '../../support/lone-sidecar';
import { Processes } from '../../support/processes';
import { listen } from '../../support/proxied';
import { describeWith } from '../../support/requires';

const MIB = Buffer.alloc(2 ** 20, 'x');

describeWith(['redis-server'], 'a recording sidecar in a process of its own', () => {
  const processes = new Processes();
  afterAll(() => processes.stop());

  test('passes 1 GiB up and 1 GiB down in under 200 MiB', async () => {
    const echo = createServer({ requestTimeout: 0 }, (asked, reply) => asked.pipe(reply));
    const sidecar = await loneSidecar(processes, await listen(echo));
    const outcome = await sidecar.record(async () => {
      const headers = { 'heckler-execution': MARK, 'content-length': 2 ** 30 };
      const upload = request({ host: '127.0.0.1', port: sidecar.port, method: 'PUT', headers });
      Readable.from(Array(1024).fill(MIB)).pipe(upload);
      const [download] = await once(upload, 'response');
      // Read nothing until the upload has backed up, which only back-pressure can bring about.
      for (let sent = -1; sent !== upload.socket.bytesWritten;) {
        sent = upload.socket.bytesWritten;
        await new Promise((resolve) => setTimeout(resolve, 200));
      }
      let size = 0;
      for await (const chunk of download) size += chunk.length;
      return size;
    });
    expect(outcome).toEqual({ result: 2 ** 30, recorded: 1 });
    expect((await sidecar.memory()).peakMiB).toBeLessThan(200);
  });
});

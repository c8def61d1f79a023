import {
  type ClientHttp2Session,
  connect,
  type IncomingHttpHeaders,
  performServerHandshake,
  type ServerHttp2Session,
  type ServerHttp2Stream,
  type Settings,
} from 'node:http2';
import { codeOf } from '../../../wire/errors';
import { LiveSet } from '../../recording/live-set';
import type { Link } from '../protocol';
import { Http2Exchange } from './exchange';
import { Http2Head } from './head';
import { forget } from './inflow';

const MIB = 1024 * 1024;

/** Node's own limits are lifted, so that the two real ends decide what is too much. */
const LIMITS = {
  maxSessionMemory: 4096,
  maxHeaderListPairs: 16_384,
  maxSendHeaderBlockLength: MIB,
  maxSessionRejectedStreams: 2 ** 31,
  streamResetBurst: 2 ** 31,
  streamResetRate: 2 ** 31,
};
/** The window is the most that one stream keeps in the sidecar while its reader is slow. */
const SETTINGS = { initialWindowSize: MIB / 4, maxHeaderListSize: MIB };
const CONNECTION_WINDOW = 4 * MIB;

/** Ends the caller's HTTP/2 connection here, and repeats each of its streams on the dependency's. */
export class Http2Relay {
  private readonly exchanges = new LiveSet<Http2Exchange>();
  private readonly dependency: ClientHttp2Session;
  private caller: ServerHttp2Session | undefined;
  private dependencyGone = false;

  constructor(private readonly link: Link) {
    this.dependency = connect('http://dependency', {
      ...LIMITS,
      settings: { ...SETTINGS, enablePush: false },
      createConnection: () => link.upstream,
    });
  }

  start(): void {
    const { dependency } = this;
    const { client, upstream } = this.link;
    dependency.setLocalWindowSize(CONNECTION_WINDOW);
    // A gRPC channel counts as ready once it has SETTINGS, so ours wait for the dependency's.
    dependency.once('remoteSettings', (settings) => this.greetCaller(settings));
    dependency.on('error', (error) => this.noteMalformed(error));
    dependency.on('goaway', (code: number, _: number, debugData?: Buffer) => {
      if (!this.caller || this.caller.destroyed) return;
      this.caller.goaway(code, 0, debugData);
    });
    dependency.on('close', () => {
      this.dependencyGone = true;
      setImmediate(() => this.hangUpOnceDrained());
    });
    upstream.on('end', () => {
      // Destroying a session discards what its streams have received but not yet handed on.
      for (const exchange of this.exchanges.list()) exchange.takeRestOfReply();
      setImmediate(() => dependency.destroy());
    });
    client.on('end', () => (this.caller ?? client).destroy());
    client.on('close', () => {
      if (client.errored) upstream.reset();
      // Later, so that the cancellations of the caller's streams go out first.
      else setImmediate(() => dependency.destroy());
    });
  }

  private greetCaller({ maxConcurrentStreams, enableConnectProtocol }: Settings): void {
    if (this.link.client.destroyed) return;
    const settings = { ...SETTINGS, maxConcurrentStreams, enableConnectProtocol };
    const caller = performServerHandshake(this.link.client, { ...LIMITS, settings });
    this.caller = caller;
    caller.setLocalWindowSize(CONNECTION_WINDOW);
    caller.on('error', (error) => this.noteMalformed(error));
    caller.on(
      'stream',
      (stream: ServerHttp2Stream, headers: IncomingHttpHeaders, flags: number, raw?: string[]) => {
        const head = new Http2Head(headers, flags, raw);
        const exchange = new Http2Exchange(stream, head, this.dependency, this.link.tap);
        const leave = this.exchanges.add(exchange);
        stream.once('close', () => {
          leave();
          forget(stream);
          if (this.dependencyGone) setImmediate(() => this.hangUpOnceDrained());
        });
        exchange.start();
      },
    );
  }

  /** Closes the caller's connection as the dependency closed its own, after the replies it gave. */
  private hangUpOnceDrained(): void {
    const { client, upstream } = this.link;
    const open = this.exchanges.list();
    if (open.some((exchange) => exchange.draining)) return;
    // With no stream left waiting for the dependency, those that a fault holds can run their course.
    if (open.length > 0 && !open.some((exchange) => exchange.stranded)) return;
    if (upstream.errored || !this.caller) client.reset();
    else client.destroySoon();
  }

  private noteMalformed(error: unknown): void {
    if (codeOf(error) === 'ERR_HTTP2_ERROR') this.link.tap.passThrough('malformed HTTP/2');
  }
}

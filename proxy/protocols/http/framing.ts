// A bundled default import would define a getter for each byte of this Buffer: 30 MiB of them.
// eslint-disable-next-line @typescript-eslint/no-require-imports
import wasm = require('undici/lib/llhttp/llhttp-wasm.js');

/** What the WebAssembly build of llhttp exports. A parser is an address in its memory. */
interface Llhttp {
  memory: WebAssembly.Memory;
  malloc(size: number): number;
  llhttp_alloc(type: number): number;
  llhttp_free(parser: number): void;
  llhttp_reset(parser: number): void;
  llhttp_resume(parser: number): void;
  llhttp_execute(parser: number, at: number, length: number): number;
  llhttp_get_error_pos(parser: number): number;
  llhttp_get_method(parser: number): number;
  llhttp_message_needs_eof(parser: number): number;
  llhttp_set_lenient_headers(parser: number, on: number): void;
  llhttp_set_lenient_optional_cr_before_lf(parser: number, on: number): void;
  llhttp_set_lenient_spaces_after_chunk_size(parser: number, on: number): void;
}

const TYPES = { request: 1, reply: 2 };
const METHOD = { HEAD: 2, CONNECT: 5 };
const [OK, SKIP_BODY, PAUSED] = [0, 1, 21];

/** The most bytes that one chunk may have. */
export const WINDOW = 64 * 1024;

/** Where `advance` stopped: after a head, after a message, at the chunk's end, or at nonsense. */
type Stop = 'head' | 'end' | 'more' | 'error';

export interface FramingWatcher {
  /** RFC 9112 §6.3: whether this reply has no body whatever its headers say. */
  isBodiless?(status: number): boolean;
  /** Body bytes, without chunk framing. */
  payload(chunk: Buffer, from: number, to: number): void;
}

// Parsing is synchronous, so all connections share one instance and one window into its memory.
let running: Framing;
let loaded: Buffer | undefined;
const ignore = (): number => OK;
const llhttp = new WebAssembly.Instance(new WebAssembly.Module(wasm), {
  env: {
    wasm_on_message_begin: ignore,
    wasm_on_url: ignore,
    wasm_on_status: ignore,
    wasm_on_header_field: ignore,
    wasm_on_header_value: ignore,
    wasm_on_headers_complete: (_: number, status: number, upgrade: number, keepAlive: number) =>
      running.headComplete(status, upgrade !== 0, keepAlive !== 0),
    wasm_on_body: (_: number, at: number, length: number) => {
      running.watcher.payload(loaded as Buffer, at - window, at - window + length);
      return OK;
    },
    wasm_on_message_complete: () => {
      running.stop = 'end';
      return PAUSED;
    },
  },
}).exports as unknown as Llhttp;
const window = llhttp.malloc(WINDOW);
let view = new Uint8Array(0);

/** Finds the boundaries in a stream of messages. Pausing llhttp at each gives its exact offset. */
export class Framing {
  stop: Stop = 'more';
  /** These describe the latest head. */
  status = 0;
  upgrade = false;
  keepAlive = false;
  private readonly parser: number;
  private bodiless = false;

  constructor(
    type: keyof typeof TYPES,
    readonly watcher: FramingWatcher,
  ) {
    this.parser = llhttp.llhttp_alloc(TYPES[type]);
    // Whether to accept a sloppy message is for its receiver to say.
    llhttp.llhttp_set_lenient_headers(this.parser, 1);
    llhttp.llhttp_set_lenient_spaces_after_chunk_size(this.parser, 1);
    // Not for requests: llhttp would take `GET / HTTP/1.1\n\n` for a head that is yet to end.
    llhttp.llhttp_set_lenient_optional_cr_before_lf(this.parser, type === 'reply' ? 1 : 0);
  }

  /** The two methods that change how a reply is framed. */
  get method(): 'HEAD' | 'CONNECT' | 'other' {
    const method = llhttp.llhttp_get_method(this.parser);
    return method === METHOD.HEAD ? 'HEAD' : method === METHOD.CONNECT ? 'CONNECT' : 'other';
  }

  /** Whether the body under way runs until the connection closes. */
  get endsAtClose(): boolean {
    return llhttp.llhttp_message_needs_eof(this.parser) !== 0;
  }

  /** Reads on from `from` to the next stop, and returns its offset. */
  advance(chunk: Buffer, from: number): number {
    if (this.stop === 'error') return from;
    if (this.bodiless) {
      this.bodiless = false;
      this.stop = 'end';
      return from;
    }
    if (this.stop === 'end') llhttp.llhttp_reset(this.parser);
    load(this, chunk);
    this.stop = 'more';
    const code = llhttp.llhttp_execute(this.parser, window + from, chunk.length - from);
    if (code === OK) return chunk.length;
    if (code !== PAUSED) {
      this.stop = 'error';
      return from;
    }
    // Skipping a body cannot also pause, so the head and the end arrived as one stop.
    if (this.bodiless) this.stop = 'head';
    llhttp.llhttp_resume(this.parser);
    return llhttp.llhttp_get_error_pos(this.parser) - window;
  }

  headComplete(status: number, upgrade: boolean, keepAlive: boolean): number {
    this.status = status;
    this.upgrade = upgrade;
    this.keepAlive = keepAlive;
    this.stop = 'head';
    this.bodiless = this.watcher.isBodiless?.(status) ?? false;
    return this.bodiless ? SKIP_BODY : PAUSED;
  }

  /** Call once, and use nothing afterwards. */
  free(): void {
    llhttp.llhttp_free(this.parser);
  }
}

function load(framing: Framing, chunk: Buffer): void {
  running = framing;
  if (loaded === chunk) return;
  // Growing the memory empties every view of it.
  if (view.length === 0) view = new Uint8Array(llhttp.memory.buffer, window, WINDOW);
  view.set(chunk);
  loaded = chunk;
}

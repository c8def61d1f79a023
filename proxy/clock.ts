// performance.now() is the cheaper to read, but each process counts it from its own start.
const ORIGIN = Number(process.hrtime.bigint()) / 1e6 - performance.now();

/** Milliseconds on the monotonic clock, which all containers of one engine share. */
export function now(): number {
  return Math.round((ORIGIN + performance.now()) * 1000) / 1000;
}

// performance.now() is the cheaper to read, but each process counts it from its own start.
// Any pause between the two readings adds to a sample, so the smallest is the truest.
const ORIGIN = Math.min(
  ...Array.from({ length: 16 }, () => -performance.now() + Number(process.hrtime.bigint()) / 1e6),
);

/** Milliseconds on the monotonic clock, which all containers of one engine share. */
export function now(): number {
  return Math.round((ORIGIN + performance.now()) * 1000) / 1000;
}

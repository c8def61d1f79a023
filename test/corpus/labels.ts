// Labels say what really happens to an app under which faults. What they leave out is harmless.
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';

const pattern = z.string().transform((source) => new RegExp(source, 'i'));

const label = z.strictObject({
  /** What happens, as the app's source or state shows it. */
  what: z.string(),
  /** It must match a fault as `faultsOf` writes it, in any case. */
  when: pattern,
  /** The harms that would be a right name for it. */
  harm: z.array(z.string()),
  /** A blind-spot question whose text matches this counts as finding it. */
  orBlindSpot: pattern.optional(),
});

const labels = z.strictObject({
  /** Heckler must ask about each. */
  bugs: z.array(label).default([]),
  /** Real too, so a question about one is no false finding, but nobody would miss it. */
  tolerated: z.array(label).default([]),
});

export const readLabels = (file: string) => labels.parse(parse(readFileSync(file, 'utf8')) ?? {});

/** `web > db INSERT INTO orders [reset] in pays by card` */
export const faultsOf = ({ faults, testName }) =>
  faults.map(({ from, to, label, kind }) => `${from} > ${to} ${label} [${kind}]`).join(' + ') +
  (testName ? ` in ${testName}` : '');

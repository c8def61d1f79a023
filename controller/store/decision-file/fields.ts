// The fields that a decision's file has in every format.
import { z } from 'zod';
import { NORMALISER_VERSION } from '../../analysis/identity/name';
import { ANSWERS, MUST_CHANGE } from '../../model/decision';
import { reasoned } from '../shared-file';

export const answerFields = {
  formatVersion: z.int(),
  id: z.coerce.string(),
  answer: z.enum(ANSWERS),
  ...reasoned.shape,
  change: z.enum(MUST_CHANGE).optional(),
  says: z.string(),
};

export const filterFields = {
  service: z.string().optional(),
  operation: z.string().optional(),
  phase: z.enum(['before', 'after']).optional(),
  kinds: z.array(z.string()).optional(),
};

export const storedRules = z
  .array(reasoned.extend({ ...filterFields, maxFaults: z.int().min(1).default(1) }))
  .default([]);

export const testResult = z.enum(['passed', 'failed', 'timed-out']);

export const normaliser = z
  .int()
  .max(NORMALISER_VERSION, 'it was written by a newer Heckler: upgrade');

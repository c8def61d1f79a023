// What a decision's file is in either format.
import type { Document } from 'yaml';
import { z } from 'zod';
import { NORMALISER_VERSION } from '../../analysis/identity/name';
import {
  ANSWERS,
  type Decision,
  MUST_CHANGE,
  type NewDecision,
  type Reasoned,
} from '../../model/decision';
import { reasoned, type SharedFile } from '../shared-file';

export interface DecisionFile {
  /** Sets `edited`, and leaves the rest as it is written. */
  read(shared: SharedFile): Decision;
  text(decision: NewDecision): string;
  retire(document: Document, decision: Decision, index: number, retired: Reasoned): void;
}

export const HEADING = ' To change your mind, edit `answer` or delete this file.';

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

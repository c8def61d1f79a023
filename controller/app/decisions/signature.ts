import { z } from 'zod';
import type { Reasoned, Signed } from '../../model/decision';
import { currentUser } from '../../store/provenance';
import { validInput } from './input';

export const signatureInput = {
  by: z.string().min(1).optional().describe("Who decided; by default git's user.name"),
  agent: z.string().min(1).optional().describe('The coding agent through which they did'),
};

export const reasonInput = z.string().trim().min(1, 'expected a reason');

export function sign(root: string, { by, agent }: { by?: string; agent?: string }): Signed {
  return { by: by ?? currentUser(root), agent, at: new Date().toISOString() };
}

const reasonedInput = z.object({ reason: reasonInput, ...signatureInput });

/** The reason among a command's options, signed. */
export function signedReason(root: string, given: unknown): Reasoned {
  const { reason, ...signer } = validInput(reasonedInput, given);
  return { reason, ...sign(root, signer) };
}

// What the healthy runs have taught about the suite as a whole, in a form that is fit to be stored.
import type { Redactor } from '../../../../wire/redaction';
import { mergeRoles } from '../../../analysis/outcome/history/records';
import { suiteLessons } from '../../../analysis/reuse/lessons';
import { canonical } from '../../../model/fingerprint';
import { uniqueBy } from '../../../model/group';
import type { Remembered } from '../../../model/remembered';
import type { LearnedSuite } from '../../../runtime/healthy/learn-suite';

export type Knowledge = Pick<
  Remembered,
  'lessons' | 'templates' | 'roles' | 'notices' | 'requests'
>;

/** `earlier` speaks for the tests that were recalled. The learned ones are given its roles too. */
export function knowledgeOf(
  { learned, notices }: LearnedSuite,
  redactor: Redactor,
  earlier?: Remembered,
): Knowledge {
  const references = learned.map(({ reference }) => reference);
  const lenses = references.map(({ baseline }) => baseline.lens);
  const roles = mergeRoles([earlier?.roles ?? {}, ...lenses.map((lens) => lens.roles)]);
  for (const lens of lenses) lens.roles = roles;
  const templates = references.flatMap(({ naming }) => naming.operations);
  return {
    lessons: suiteLessons([...(earlier ? [earlier.lessons] : []), ...references], redactor),
    ...(redactor.names({
      templates: uniqueBy([...(earlier?.templates ?? []), ...templates], canonical),
      roles,
      notices,
    }) as Pick<Knowledge, 'templates' | 'roles' | 'notices'>),
    requests: learned.length === 0 ? earlier?.requests : undefined,
  };
}

// Shards speak for one revision of the code, which must be the one that they are merged for.
import { HecklerError } from '../../../wire/errors';
import { findConfigFile } from '../../config/load';
import type { Context } from '../../runtime/context';
import { shown } from '../../store/files';
import { commitOf, revisionOf } from '../../store/provenance';
import type { StoredRun } from '../../store/runs';

export function refuseStaleShards(shards: StoredRun[], { root, config }: Context): void {
  // The first release did not record them.
  const [first, ...others] = shards.filter(({ header }) => header.revisions !== undefined);
  if (!first) return;
  const known = new Set(first.header.revisions);
  const agrees = ({ header: { revisions = [] } }: StoredRun): boolean =>
    revisions.some((one) => known.has(one));
  // Where a test writes files, a shard starts from the code that the one before it ended with.
  let odd = others;
  for (let next = odd.find(agrees); next; next = odd.find(agrees)) {
    next.header.revisions?.forEach((one) => known.add(one));
    odd = odd.filter((shard) => shard !== next);
  }
  if (odd[0]) {
    throw new HecklerError(
      'shards-differ',
      `${shown(odd[0].folder)} and ${shown(first.folder)} were run on different code.`,
      'Run every shard on the same revision with the same options.',
    );
  }

  const isProject = findConfigFile(root) !== undefined || commitOf(root) !== null;
  if (!isProject || known.has(revisionOf(root, config))) return;
  throw new HecklerError(
    'shards-differ',
    `${shown(first.folder)} was run on other code than this folder holds.`,
    'Run the shards again, or merge them in a checkout of their revision.',
  );
}

import type { VNode } from 'preact';
import type { Excuse } from '../../../model/difference';
import { ListSection } from './layout';

/** What differs from the healthy runs and is no part of the outcome, each with its reason. */
export function Excuses({ excuses = [] }: { excuses?: Excuse[] }): VNode {
  return <ListSection title="Differences that are set aside" items={excuses} draw={excuse} />;
}

const excuse = ({ about, because, basis }: Excuse): VNode => (
  <p>
    <strong>{about}</strong>: {because} <span class="tag">{basis}</span>
  </p>
);

import { fingerprint, isRecord } from '../../../model/fingerprint';
import { looksFresh } from '../../identity/fresh';

type Scalar = string | number | boolean | null;

export interface Leaf {
  /** `Order.lines.*.sku` */
  path: string;
  key: string;
  value: Scalar;
}

/** Rebuilds a value with each scalar mapped, and each list mapped after its items. */
export function mapLeaves(
  value: unknown,
  path: string,
  onLeaf: (leaf: Leaf) => unknown,
  onList: (path: string, items: unknown[]) => unknown = (_path, items) => items,
  key = '',
): unknown {
  if (Array.isArray(value)) {
    return onList(
      path,
      value.map((item) => mapLeaves(item, `${path}.*`, onLeaf, onList, key)),
    );
  }
  if (!isRecord(value)) return onLeaf({ path, key, value: value as Scalar });
  const alike = new Map<string, number>();
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => {
      const field = looksFresh(name) ? '<id>' : name;
      const mapped = mapLeaves(inner, `${path}.${field}`, onLeaf, onList, name);
      if (field === name) return [name, mapped];
      // Ids used as keys would collide, so their values tell them apart, and then a count.
      const content = fingerprint(mapped);
      alike.set(content, (alike.get(content) ?? 0) + 1);
      return [`<id ${content} ${alike.get(content)}>`, mapped];
    }),
  );
}

import { useState } from 'preact/hooks';

/**
 * State that outlasts a visit to another view, and a reload. It is kept under each of the keys, and
 * found under any, since a question takes another id when a part of it is answered.
 */
export function useDraft<Draft>(...keys: string[]): [Draft | undefined, (draft?: Draft) => void] {
  const read = (key: string): Draft | null => JSON.parse(sessionStorage.getItem(key) ?? 'null');
  const [draft, setDraft] = useState<Draft | undefined>(
    () => keys.map(read).find(Boolean) ?? undefined,
  );
  const keep = (next?: Draft): void => {
    for (const key of keys) sessionStorage.setItem(key, JSON.stringify(next ?? null));
    setDraft(next);
  };
  return [draft, keep];
}

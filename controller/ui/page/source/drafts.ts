import { useState } from 'preact/hooks';

/** State that outlasts a visit to another view, and a reload. */
export function useDraft<Draft>(key: string): [Draft | undefined, (draft?: Draft) => void] {
  const [draft, setDraft] = useState<Draft | undefined>(
    () => (JSON.parse(sessionStorage.getItem(key) ?? 'null') as Draft | null) ?? undefined,
  );
  const keep = (next?: Draft): void => {
    sessionStorage.setItem(key, JSON.stringify(next ?? null));
    setDraft(next);
  };
  return [draft, keep];
}

import { useEffect, useState } from 'preact/hooks';

/** What `#/view/id?query` names. */
export interface Place {
  view: string;
  id: string;
  query: URLSearchParams;
}

/** With an execution, the question opens on that one. */
export const questionLink = (id: string, execution?: string): string =>
  `#/question/${id}${execution ? `?execution=${execution}` : ''}`;

export const executionLink = (id: string): string => `#/execution/${id}`;

export function plansLink(filter: Record<string, string>): string {
  return `#/plans?${new URLSearchParams(filter)}`;
}

/** How far the reader had got in a view. It is kept with the entry in the browser's history. */
interface Progress {
  scrollY?: number;
  shown?: number;
}

export const lastPlace = (): Progress => (history.state as Progress | null) ?? {};

export const keepPlace = (more: Progress): void =>
  history.replaceState({ ...lastPlace(), ...more }, '');

export function usePlace(): Place {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  const [path = '', query] = hash.split('?');
  const [, view = '', id = ''] = path.split('/');
  return { view, id, query: new URLSearchParams(query) };
}

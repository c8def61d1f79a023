import type { RunResult } from '../../../model/result/run';

export interface Edge {
  from: string;
  to: string;
  /** None of its traffic could be read. */
  blind: boolean;
}

export function edgesOf({ executions, notIntercepted }: RunResult): Edge[] {
  const edges = new Map<string, Edge>();
  for (const { calls } of executions) {
    for (const { from, to } of calls) edges.set(`${from} ${to}`, { from, to, blind: false });
  }
  for (const { from, to } of notIntercepted) edges.set(`${from} ${to}`, { from, to, blind: true });
  return [...edges.values()].filter(({ from, to }) => from !== to);
}

/** Each service stands right of its callers, as far as cycles allow. */
export function columnsOf(edges: Edge[]): string[][] {
  const depths = new Map<string, number>();
  const depthOf = (service: string): number => {
    const known = depths.get(service);
    if (known !== undefined) return known;
    // A cycle that comes back to this service finds this entry, and ends.
    depths.set(service, -1);
    const callers = edges.filter(({ to }) => to === service).map(({ from }) => depthOf(from));
    const depth = Math.max(-1, ...callers) + 1;
    depths.set(service, depth);
    return depth;
  };
  const columns: string[][] = [];
  for (const service of new Set(edges.flatMap(({ from, to }) => [from, to]))) {
    (columns[depthOf(service)] ??= []).push(service);
  }
  return columns;
}

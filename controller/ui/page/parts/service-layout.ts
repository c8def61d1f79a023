import type { RunResult } from '../../../model/result/run';

export const HEIGHT = 30;
export const GAP = 44;
/** Between an arrow and a box that it passes. */
const CLEARANCE = 4;

/** `y` is its middle. */
export interface Box {
  x: number;
  y: number;
  width: number;
}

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

/** An SVG path, which goes round the boxes that stand between the two. */
export function arrowBetween(from: Box, to: Box, boxes: Box[]): string {
  const forwards = from.x < to.x;
  const way = forwards ? 1 : -1;
  const start = forwards ? from.x + from.width : from.x;
  const end = (forwards ? to.x : to.x + to.width) - way;
  const between = boxes.filter(({ x }) => (x - from.x) * way > 0 && (to.x - x) * way > 0);
  const lane = freeLane(to.y, between);
  const stride = way * (GAP - 8);
  const curve = (x: number, y: number, toY: number): string =>
    `C${x + (way * GAP) / 2} ${y} ${x + 8 * way} ${toY} ${x + stride} ${toY}`;
  const turn = end - way * (GAP - 2);
  const back = lane === to.y ? '' : `H${turn}${curve(turn, lane, to.y)}`;
  const head = `m${-5 * way} -4l${5 * way} 4l${-5 * way} 4`;
  return `M${start} ${from.y}${curve(start, from.y, lane)}${back}H${end}${head}`;
}

/** The height nearest to `wanted` at which no box is in the way. */
function freeLane(wanted: number, boxes: Box[]): number {
  const reach = HEIGHT / 2 + CLEARANCE;
  const lanes = [wanted, ...boxes.flatMap(({ y }) => [y - reach, y + reach])];
  const free = lanes.filter((lane) => boxes.every(({ y }) => Math.abs(lane - y) >= reach));
  return free.sort((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted))[0] ?? wanted;
}

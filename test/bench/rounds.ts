/** One line of a benchmark's result. */
export interface Figure {
  measure: string;
  value: string;
  /** `at least 2.5`. Absent on a figure that is only information. */
  target?: string;
  met?: boolean;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Runs every contender once a round, starting with a different one each time. */
export async function interleave<T>(
  contenders: Record<string, () => Promise<T>>,
  rounds = Number(process.env.BENCH_ROUNDS ?? 7),
): Promise<Record<string, T[]>> {
  const names = Object.keys(contenders);
  const results = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < names.length; turn++) {
      const name = names[(round + turn) % names.length];
      results[name].push(await contenders[name]());
    }
  }
  return results;
}

/** The median of the ratios within each round, which a change in the machine's load hardly moves. */
export function ratio(measure: string, ours: number[], theirs: number[], atLeast?: number): Figure {
  const ratios = ours.map((value, round) => value / theirs[round]);
  const [middle, low, high] = [median(ratios), Math.min(...ratios), Math.max(...ratios)];
  return {
    measure,
    value: `${middle.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`,
    ...(atLeast && { target: `at least ${atLeast}`, met: middle >= atLeast }),
  };
}

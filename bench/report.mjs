const columns = [
  ["Workload", -26],
  ["Seconds", 8],
  ["CPU", 7],
  ["Peak MB", 8],
  ["Yardstick", -24],
  ["Seconds", 8],
  ["Ratio", 6],
  ["Target", -15],
  ["Result", 0],
];

const row = (cells) =>
  columns
    .map(([, width], index) =>
      width < 0 ? (cells[index] ?? "").padEnd(Math.abs(width)) : (cells[index] ?? "").padStart(width),
    )
    .join("  ")
    .trimEnd();

export const heading = row(columns.map(([name]) => name));

const ratioOf = ({ ours, yardstick }) => ours && yardstick && ours.seconds / yardstick.seconds;

export const missed = (result) => ratioOf(result) > result.target || result.ours?.megabytes > result.mostMegabytes;

export function line(result) {
  const { name, ours, yardstick, target, mostMegabytes, wrong, skipped, note } = result;
  const verdict = wrong ? `WRONG: ${wrong}` : skipped ? `skipped: ${skipped}` : missed(result) ? "MISSED" : "ok";
  return row([
    name,
    ours?.seconds.toFixed(2),
    ours?.cpuSeconds?.toFixed(2),
    ours?.megabytes?.toFixed(0),
    yardstick?.name,
    yardstick?.seconds.toFixed(2),
    ratioOf(result)?.toFixed(2),
    [target && `${target.toFixed(2)}x`, mostMegabytes && `${mostMegabytes} MB`].filter(Boolean).join(", "),
    [verdict, note].filter(Boolean).join("; "),
  ]);
}

export const WORST = 10;

export function worstRatios(results) {
  const worst = results.filter(ratioOf).sort((one, other) => ratioOf(other) - ratioOf(one));
  return ["The worst ratios", heading, ...worst.slice(0, WORST).map(line)].join("\n");
}

/** Ten times the rows may take this many times as long, which leaves room for sorting and for noise. */
const MOST_GROWTH = 15;
const LEAST_SECONDS = 0.2;

/** The workloads whose time grew too much from the small size to the large one, by the clock and by the processor. */
export function steepGrowth(small, large) {
  const timesOf = (result) => result?.whole ?? result?.ours;
  return large
    .flatMap((result) => {
      const before = timesOf(small.find(({ suite, name }) => suite === result.suite && name === result.name));
      const after = timesOf(result);
      if (!before || !after || after.seconds < LEAST_SECONDS) return [];
      const factor = Math.min(after.seconds / before.seconds, after.cpuSeconds / before.cpuSeconds || Infinity);
      return factor > MOST_GROWTH ? [{ name: result.name, before, after, factor }] : [];
    })
    .sort((one, other) => other.factor - one.factor);
}

export function growthReport(small, large) {
  const lines = steepGrowth(small, large).map(
    ({ name, before, after, factor }) =>
      `${name.padEnd(26)}  ${before.seconds.toFixed(3)} s, then ${after.seconds.toFixed(3)} s: ${factor.toFixed(0)} times`,
  );
  const limit = `${MOST_GROWTH} times as long on ten times the rows`;
  return lines.length === 0 ? `Nothing took over ${limit}.` : [`These took over ${limit}`, ...lines].join("\n");
}

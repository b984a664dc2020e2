import type { Overview, Tally } from "../../../shared/overview.ts";
import { judge } from "../../../shared/overview.ts";
import { counted, formatBriefly, formatCount } from "../../../shared/run-words.ts";
import { Icon, Segmented } from "../../controls/basics/index.ts";
import { whenOf } from "./words.ts";
import "./overview.css";

const periods = [
  { value: "12", label: "12 h" },
  { value: "24", label: "24 h" },
  { value: "168", label: "7 days" },
];

const MARKS = [0, 0.25, 0.5, 0.75];

const runsOf = ({ finished, failed }: Tally) => finished + failed;

function Activity({ overview: { tallies, since, now } }: { overview: Overview }) {
  const most = Math.max(1, ...tallies.map(runsOf));
  const timeAt = (fraction: number) => whenOf(since + (now - since) * fraction, now);
  const part = (tone: string, runs: number) =>
    runs > 0 && <span data-tone={tone} style={{ height: `${(100 * runs) / most}%` }} />;
  return (
    <figure className="activity" aria-hidden>
      <div>
        {tallies.map((tally, index) => (
          <div
            key={index}
            title={`From ${timeAt(index / tallies.length)}: ${counted(runsOf(tally), "run")}, ${formatCount(tally.failed)} failed`}
          >
            {part("danger", tally.failed)}
            {part("warning", tally.withRejects)}
            {part("good", tally.finished - tally.withRejects)}
          </div>
        ))}
      </div>
      <figcaption>
        {MARKS.map((mark) => (
          <span key={mark}>{timeAt(mark)}</span>
        ))}
      </figcaption>
    </figure>
  );
}

function Figure({ label, count, tone }: { label: string; count: number; tone?: string }) {
  return (
    <div data-tone={count > 0 ? tone : undefined}>
      <dt>{label}</dt>
      <dd title={formatCount(count)}>{count < 100_000 ? formatCount(count) : formatBriefly(count)}</dd>
    </div>
  );
}

function verdictOf({ flows, tallies }: Overview, missed: number): { tone: string; icon: string; text: string } {
  const concerns = flows.flatMap((flow) => judge(flow).concern ?? []);
  const failing = concerns.filter((concern) => concern === "failed").length;
  const others = concerns.length - failing;
  const parts = [
    failing > 0 && `${counted(failing, "flow")} failed`,
    others > 0 &&
      `${counted(others, failing > 0 ? "other needs" : "flow needs", failing > 0 ? "others need" : "flows need")} a look`,
    missed > 0 && `${counted(missed, "time was", "times were")} missed`,
  ];
  const text = parts.filter(Boolean).join(", ");
  if (text)
    return failing > 0 ? { tone: "danger", icon: "x", text } : { tone: "warning", icon: "triangle-alert", text };
  return tallies.some(runsOf)
    ? { tone: "good", icon: "check", text: "All went well" }
    : { tone: "idle", icon: "moon", text: "No run has ended in this period" };
}

interface SummaryProps {
  overview: Overview;
  hours: number;
  onHours(hours: number): void;
  /** How many scheduled times were missed. Only a server knows. */
  missed?: number;
}

/** How the period went, in one sentence, a few figures and a chart. */
export function Summary({ overview, hours, onHours, missed }: SummaryProps) {
  const { tone, icon, text } = verdictOf(overview, missed ?? 0);
  const sum = (key: keyof Tally) => overview.tallies.reduce((total, tally) => total + tally[key], 0);
  return (
    <section className="sheet summary" aria-label="Summary">
      <header>
        <span className="summary-mark" data-tone={tone}>
          <Icon name={icon} size={18} strokeWidth={2.25} />
        </span>
        <div>
          <h2>{text}</h2>
          <p className="muted">Since {whenOf(overview.since, overview.now).replace("Y", "y")}</p>
        </div>
        <Segmented
          label="Period"
          value={String(hours)}
          options={periods}
          onChange={(value) => onHours(Number(value))}
        />
      </header>
      <dl>
        <Figure label="Finished" count={sum("finished")} />
        <Figure label="Failed" count={sum("failed")} tone="danger" />
        <Figure label="Rows" count={sum("rows")} />
        <Figure label="Rejected" count={sum("rejected")} tone="warning" />
      </dl>
      <Activity overview={overview} />
    </section>
  );
}

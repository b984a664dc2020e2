import type { Usage } from "../../../shared/performance.ts";
import { seriesColours, timeline, usageSeries } from "../../../shared/performance.ts";
import { formatBytes, formatDuration } from "../../../shared/run-words.ts";
import { Empty } from "../../controls/basics/index.ts";
import type { ShownRun } from "../../state/runs/store.ts";
import { startLabel } from "../../state/runs/start-label.ts";
import { LiveChart } from "./live-chart.tsx";
import type { PastRun } from "./use-past.ts";

const charts = [
  {
    resource: "memory",
    title: "Memory",
    unit: " MB",
    total: (usage: Usage) => `${formatBytes(usage.mostMemory)} at most`,
  },
  {
    resource: "spilled",
    title: "Spilled to disk",
    unit: " MB",
    total: ({ spilled }: Usage) => (spilled > 0 ? formatBytes(spilled) : "nothing"),
  },
  {
    resource: "processor",
    title: "Processor cores",
    unit: " cores",
    total: (usage: Usage) => `${formatDuration(usage.processor)} of work`,
  },
] as const;

/** What the run's process has used over time. */
export function UsageCharts({ run, past }: { run: ShownRun; past?: PastRun }) {
  const { usage } = run;
  if (!usage) return <Empty icon="cpu" title="This run is from before these were measured" />;
  return (
    <div className="chart-row">
      {charts.map(({ resource, title, unit, total }, index) => {
        const curves = [run, ...(past?.usage ? [past] : [])].map((of) => ({
          label: of === run ? title : startLabel(of),
          colour: seriesColours[index],
          dashed: of !== run,
          points: usageSeries(timeline(of, of.snapshots), resource),
        }));
        return (
          <figure key={resource}>
            <figcaption>
              <b>{title}</b> <span className="muted">{total(usage)}</span>
            </figcaption>
            <LiveChart key={run.id} label={`${title} over time`} unit={unit} curves={curves} small />
          </figure>
        );
      })}
    </div>
  );
}

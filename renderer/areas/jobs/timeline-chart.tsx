import type { ChartOptions } from "chart.js";
import { BarController, BarElement, CategoryScale, Chart, LinearScale, Tooltip } from "chart.js";
import { useEffect, useRef } from "react";
import type { EntryVisit } from "../../../shared/job.ts";
import { formatDuration } from "../../../shared/run-words.ts";
import { selectStep } from "../../state/flows/store.ts";
import { useTheme } from "../../state/window/preferences.ts";
import { elapsedOf, visitStates } from "./visit-words.ts";

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Tooltip);

/** The rows of the table beside the chart have these heights, in pixels. */
export const ROW_HEIGHT = 25;

type Bar = { x: [from: number, to: number]; y: string };

function optionsFor(
  style: CSSStyleDeclaration,
  visits: EntryVisit[],
  bars: Bar[],
  entries: string[],
): ChartOptions<"bar"> {
  const font = { family: style.fontFamily, size: 11 };
  return {
    indexAxis: "y",
    animation: false,
    maintainAspectRatio: false,
    layout: { autoPadding: false, padding: { left: 4, right: 12 } },
    onClick: (_, [bar]) => bar && selectStep(visits[bar.index].entry),
    scales: {
      x: {
        position: "top",
        min: 0,
        max: Math.max(1, ...bars.map(({ x }) => x[1])) * 1.01,
        afterFit: (scale) => void (scale.height = ROW_HEIGHT),
        grid: { color: style.getPropertyValue("--border"), drawTicks: false },
        border: { display: false },
        ticks: {
          ...{ font, color: style.getPropertyValue("--text-muted"), align: "inner", padding: 5 },
          ...{ maxTicksLimit: 7, maxRotation: 0, includeBounds: false },
          callback: (at) => formatDuration(Number(at)),
        },
      },
      y: { type: "category", labels: entries, display: false },
    },
    plugins: {
      tooltip: {
        ...{ displayColors: false, bodyFont: font, titleFont: font },
        callbacks: {
          label({ dataIndex }) {
            const visit = visits[dataIndex];
            const attempt = visit.attempt > 1 ? `, attempt ${visit.attempt}` : "";
            return `${visitStates[visit.state].label}: ${formatDuration(elapsedOf(visit))}, from ${formatDuration(bars[dataIndex].x[0])}${attempt}`;
          },
        },
      },
    },
  };
}

/** A row for each entry, with a bar for each time that it ran. */
export function TimelineChart({ entries, visits }: { entries: string[]; visits: EntryVisit[] }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<Chart<"bar", Bar[]>>(null);
  const theme = useTheme();

  useEffect(() => {
    const options = { indexAxis: "y", maintainAspectRatio: false } as const;
    const created = (chart.current = new Chart<"bar", Bar[]>(canvas.current!, {
      type: "bar",
      data: { datasets: [{ data: [] }] },
      options,
    }));
    return () => created.destroy();
  }, []);

  useEffect(() => {
    const style = getComputedStyle(canvas.current!);
    const ran = visits.filter(({ state }) => state !== "skipped");
    const bars = ran.map((visit): Bar => {
      const from = visit.startedAt - ran[0].startedAt;
      return { x: [from, from + elapsedOf(visit)], y: visit.entry };
    });
    Object.assign(chart.current!.data.datasets[0], {
      ...{ data: bars, barThickness: 11, minBarLength: 3, borderRadius: 2, borderSkipped: false, clip: false },
      backgroundColor: ran.map(({ state }) => style.getPropertyValue(visitStates[state].colour)),
    });
    chart.current!.options = optionsFor(style, ran, bars, entries);
    chart.current!.update();
  }, [entries, visits, theme]);

  return (
    <div className="timeline-chart" style={{ height: (entries.length + 1) * ROW_HEIGHT }}>
      <canvas ref={canvas} role="img" aria-label="Timeline of the entries" />
    </div>
  );
}

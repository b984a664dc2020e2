import { memo } from "react";
import { formatBriefly } from "../../../shared/run-words.ts";
import type { Curve } from "./live-chart.tsx";

const BOX = { width: 100, height: 20 };

/** Each has a scale of its own, so that the shape of a slow step shows beside a fast one. */
const SmallChart = memo(function SmallChart({ path, colour }: { path: string; colour: string }) {
  return (
    <svg viewBox={`0 -1 ${BOX.width} ${BOX.height + 2}`} preserveAspectRatio="none" color={colour} aria-hidden>
      <polygon points={`0,${BOX.height} ${path} ${BOX.width},${BOX.height}`} />
      <polyline points={path} />
    </svg>
  );
});

function pathOf(points: Curve["points"], most: number): string {
  const end = points.at(-1)!.x || 1;
  const place = ({ x, y }: Curve["points"][number]) =>
    `${((BOX.width * x) / end).toFixed(1)},${(BOX.height * (1 - y / (most || 1))).toFixed(1)}`;
  return points.map(place).join(" ");
}

interface StepChartsProps {
  curves: (Curve & { charted: boolean })[];
  unit: string;
  live: boolean;
  onToggle(step: string, charted: boolean): void;
  /** The step under the pointer or the keyboard's focus. */
  onPoint(step: string | undefined): void;
}

/** A small chart for each step. They are also the large chart's legend. */
export function StepCharts({ curves, unit, live, onToggle, onPoint }: StepChartsProps) {
  const leave = () => onPoint(undefined);
  return (
    <div className="step-charts" role="group" aria-label="Steps in the chart" onPointerLeave={leave} onBlur={leave}>
      {curves.map(({ label, colour, points, charted }) => {
        const peak = Math.max(...points.map(({ y }) => y));
        return (
          <label key={label} onPointerEnter={() => onPoint(label)}>
            <input
              type="checkbox"
              aria-label={label}
              checked={charted}
              style={{ color: colour }}
              onFocus={({ target }) => target.matches(":focus-visible") && onPoint(label)}
              onChange={() => onToggle(label, !charted)}
            />
            <span className="truncate" title={label}>
              {label}
            </span>
            <span className="muted">{`${live ? "" : "peak "}${formatBriefly(live ? points.at(-1)!.y : peak)}${unit}`}</span>
            <SmallChart path={pathOf(points, unit === "%" ? 100 : peak)} colour={colour} />
          </label>
        );
      })}
    </div>
  );
}

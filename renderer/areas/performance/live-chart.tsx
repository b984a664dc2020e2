import type { ChartOptions } from "chart.js";
import { Chart, LinearScale, LineController, LineElement, PointElement, Tooltip } from "chart.js";
import type { MouseEvent } from "react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { formatBriefly, formatCount, formatDuration } from "../../../shared/run-words.ts";
import { useTheme } from "../../state/window/preferences.ts";
import { IconButton } from "../../controls/basics/index.ts";

Chart.register(LinearScale, LineController, LineElement, PointElement, Tooltip);

export interface Curve {
  label: string;
  colour: string;
  dashed: boolean;
  /** `x` is in seconds. */
  points: { x: number; y: number }[];
}

type Range = [from: number, to: number];

const ZOOM_STEP = 1.5;
const NARROWEST_SECONDS = 0.001;
const LEAST_DRAG_PIXELS = 6;

function optionsFor(canvas: HTMLElement, unit: string, [min, max]: Range): ChartOptions<"line"> {
  const style = getComputedStyle(canvas);
  const ticks = { color: style.getPropertyValue("--text-muted"), font: { family: style.fontFamily, size: 11 } };
  const percent = unit === "%" ? "%" : "";
  return {
    animation: false,
    parsing: false,
    maintainAspectRatio: false,
    interaction: { mode: "nearest", axis: "x", intersect: false },
    elements: { point: { radius: 0, hoverRadius: 3 }, line: { borderWidth: 2, borderJoinStyle: "round" } },
    scales: {
      x: {
        type: "linear",
        min,
        max,
        grid: { display: false },
        border: { display: false },
        ticks: {
          ...ticks,
          maxTicksLimit: 8,
          maxRotation: 0,
          includeBounds: false,
          callback: (at) => formatDuration(Number(at) * 1000),
        },
      },
      y: {
        beginAtZero: true,
        max: percent ? 100 : undefined,
        grid: { color: style.getPropertyValue("--border"), drawTicks: false },
        border: { display: false },
        ticks: { ...ticks, padding: 8, maxTicksLimit: 5, callback: (value) => formatBriefly(Number(value)) + percent },
      },
    },
    plugins: {
      tooltip: {
        boxWidth: 8,
        boxHeight: 8,
        boxPadding: 4,
        bodyFont: ticks.font,
        titleFont: ticks.font,
        callbacks: {
          title: ([{ parsed }]) => formatDuration(parsed.x! * 1000),
          label: ({ dataset, parsed }) => `${dataset.label}: ${formatCount(parsed.y!)}${unit}`,
        },
      },
    },
  };
}

/** Curves over time. Dragging across it, a pinch and its buttons zoom; a double click shows all again. */
export function LiveChart({ label, unit, curves }: { label: string; unit: string; curves: Curve[] }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<Chart<"line">>(null);
  const [zoom, setZoom] = useState<Range>();
  const [drag, setDrag] = useState<Range>();
  const theme = useTheme();
  const end = Math.max(0.001, ...curves.map(({ points }) => points.at(-1)!.x));
  const [from, to] = zoom ?? [0, end];

  useEffect(() => {
    const created = (chart.current = new Chart<"line">(canvas.current!, {
      type: "line",
      data: { datasets: [] },
      options: { maintainAspectRatio: false },
    }));
    return () => created.destroy();
  }, []);

  useEffect(() => {
    const { data } = chart.current!;
    // A data set that stays the same object keeps its tooltip while the run goes on.
    data.datasets = curves.map(({ label, colour, dashed, points }) =>
      Object.assign(data.datasets.find((dataset) => dataset.label === label) ?? {}, {
        label,
        data: points,
        borderColor: dashed ? `${colour}a0` : colour,
        backgroundColor: colour,
        borderDash: dashed ? [5, 4] : [],
      }),
    );
    chart.current!.options = optionsFor(canvas.current!, unit, [from, to]);
    chart.current!.update();
  }, [curves, unit, from, to, theme]);

  const pixelOf = ({ clientX }: Pick<MouseEvent, "clientX">) => clientX - canvas.current!.getBoundingClientRect().left;
  const secondsAt = (pixel: number) => chart.current!.scales.x.getValueForPixel(pixel) ?? 0;
  function show(first: number, last: number) {
    const range: Range = [Math.max(0, first), Math.min(end, last)];
    if (range[1] - range[0] >= NARROWEST_SECONDS) setZoom(range[0] === 0 && range[1] === end ? undefined : range);
  }
  const zoomBy = (factor: number, around = (from + to) / 2) =>
    show(around - (around - from) * factor, around + (to - around) * factor);
  const onWheel = useEffectEvent((event: WheelEvent) => {
    // By itself the wheel scrolls the panel. A pinch arrives as the wheel with Control.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(ZOOM_STEP ** Math.max(-1, Math.min(1, event.deltaY / 150)), secondsAt(pixelOf(event)));
  });
  useEffect(() => {
    const element = canvas.current!;
    const listener = (event: WheelEvent) => onWheel(event);
    element.addEventListener("wheel", listener, { passive: false });
    return () => element.removeEventListener("wheel", listener);
  }, []);
  const [left, right] = drag?.toSorted((one, other) => one - other) ?? [0, 0];

  return (
    <div className="chart">
      <canvas
        ref={canvas}
        role="img"
        aria-label={zoom ? `${label}, from ${formatDuration(from * 1000)} to ${formatDuration(to * 1000)}` : label}
        onDoubleClick={() => setZoom(undefined)}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setDrag([pixelOf(event), pixelOf(event)]);
        }}
        onPointerMove={(event) => drag && setDrag([drag[0], pixelOf(event)])}
        onLostPointerCapture={() => {
          if (right - left >= LEAST_DRAG_PIXELS) show(secondsAt(left), secondsAt(right));
          setDrag(undefined);
        }}
      />
      {drag && <div className="chart-selection" style={{ left, width: right - left }} />}
      <div className="chart-zoom" data-zoomed={zoom !== undefined}>
        {zoom && <IconButton icon="maximize" label="Show the whole chart" onClick={() => setZoom(undefined)} />}
        <IconButton repeats icon="zoom-in" label="Magnify the chart" onClick={() => zoomBy(1 / ZOOM_STEP)} />
      </div>
    </div>
  );
}

import type { ChartOptions } from "chart.js";
import type { MouseEvent } from "react";
import { useCallback, useEffect, useEffectEvent, useState } from "react";
import { formatBriefly, formatCount, formatDuration } from "../../../shared/run-words.ts";
import { IconButton } from "../../controls/basics/index.ts";
import type { Look } from "../charts/use-chart.ts";
import { useChart } from "../charts/use-chart.ts";

export interface Curve {
  label: string;
  colour: string;
  dashed?: boolean;
  /** Another curve is being pointed at. */
  faint?: boolean;
  /** `x` is in seconds. */
  points: { x: number; y: number }[];
}

type Range = [from: number, to: number];

const ZOOM_STEP = 1.5;
const NARROWEST_SECONDS = 0.001;
const LEAST_DRAG_PIXELS = 6;
/** Each line is wider than the one in front of it, so that steps which keep the same pace all stay in sight. */
const WIDTHS = [2, 5.5, 9];

function optionsFor(look: Look, unit: string, [min, max]: Range, small: boolean): ChartOptions<"line"> {
  const { ticks } = look;
  const tickText = (value: number) =>
    (unit === " MB" ? formatCount(value) : formatBriefly(value)) + (unit === "%" || unit === " MB" ? unit : "");
  return {
    interaction: { mode: "nearest", axis: "x", intersect: false },
    elements: { point: { radius: 0, hoverRadius: 3 }, line: { borderJoinStyle: "round" } },
    scales: {
      x: {
        type: "linear",
        min,
        max,
        ...look.x,
        ticks: {
          ...ticks,
          maxTicksLimit: small ? 4 : 8,
          maxRotation: 0,
          includeBounds: false,
          callback: (at) => formatDuration(Number(at) * 1000),
        },
      },
      y: {
        beginAtZero: true,
        max: unit === "%" ? 100 : undefined,
        suggestedMax: unit === " MB" ? 4 : 1,
        ...look.y,
        ticks: { ...ticks, padding: 8, maxTicksLimit: 5, callback: (value) => tickText(Number(value)) },
      },
    },
    plugins: {
      tooltip: {
        ...look.tooltip,
        callbacks: {
          title: ([{ parsed }]) => formatDuration(parsed.x! * 1000),
          label: ({ dataset, parsed }) =>
            `${dataset.label}: ${parsed.y! < 10 ? formatBriefly(parsed.y!) : formatCount(parsed.y!)}${unit}`,
        },
      },
    },
  };
}

function datasetsOf(curves: Curve[], filled: boolean) {
  const areFew = curves.filter(({ dashed }) => !dashed).length <= WIDTHS.length;
  return curves.map(({ label, colour, dashed, faint, points }, index) => ({
    label,
    data: points,
    borderColor: colour + (faint ? "28" : dashed ? "a0" : areFew && index > 0 ? "70" : ""),
    borderWidth: areFew && !dashed ? WIDTHS[index] : WIDTHS[0],
    borderDash: dashed ? [5, 4] : [],
    backgroundColor: filled ? `${colour}24` : colour,
    fill: filled && !dashed,
  }));
}

interface LiveChartProps {
  label: string;
  unit: string;
  curves: Curve[];
  /** It is one of several, each with a single figure. */
  small?: boolean;
}

/** Curves over time. Dragging across it, a pinch and its buttons zoom; a double click shows all again. */
export function LiveChart({ label, unit, curves, small = false }: LiveChartProps) {
  const [zoom, setZoom] = useState<Range>();
  const [drag, setDrag] = useState<Range>();
  const end = Math.max(0.001, ...curves.map(({ points }) => points.at(-1)!.x));
  const [from, to] = zoom ?? [0, end];
  const draw = useCallback(
    (look: Look) => ({ datasets: datasetsOf(curves, small), options: optionsFor(look, unit, [from, to], small) }),
    [curves, unit, from, to, small],
  );
  const { canvas, chart } = useChart("line", draw);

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
  }, [canvas]);
  const [left, right] = drag?.toSorted((one, other) => one - other) ?? [0, 0];

  return (
    <div className="chart live-chart">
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

import { Chart } from "chart.js";
import { flushSync } from "react-dom";
import { toast } from "../../controls/basics/index.ts";
import { registerCommands } from "../../controls/commands/registry.ts";
import { host } from "../../host.ts";
import { usePreview } from "../../state/design/preview.ts";
import { pickAbsolutePath } from "../../state/flows/pick-path.tsx";
import { showBottomTab, useLayout } from "../../state/window/layout.ts";
import { toggleChart, toggleProfile, useProfile } from "./store.ts";

const PICTURE = { width: 960, height: 540, pixelRatio: 2 };

const shownChart = () => Chart.getChart("chart-of-rows");

/** The chart is drawn again at a size that does not depend on the window's, and on its background. */
async function pictureOf({ config, data, canvas: shown }: Chart): Promise<Uint8Array> {
  const canvas = Object.assign(document.createElement("canvas"), { width: PICTURE.width, height: PICTURE.height });
  const copy = new Chart(canvas, {
    type: "type" in config ? config.type : "line",
    data: { labels: data.labels, datasets: data.datasets.map((dataset) => ({ ...dataset })) },
    options: { ...config.options, responsive: false, devicePixelRatio: PICTURE.pixelRatio, layout: { padding: 20 } },
  });
  copy.ctx.globalCompositeOperation = "destination-over";
  copy.ctx.fillStyle = getComputedStyle(shown).getPropertyValue("--surface");
  copy.ctx.fillRect(0, 0, canvas.width, canvas.height);
  const blob = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  copy.destroy();
  return new Uint8Array(await blob!.arrayBuffer());
}

async function saveChart(): Promise<void> {
  const png = await pictureOf(shownChart()!);
  const start = `${usePreview.getState().subject!.step.replaceAll(/[\\/:*?"<>|]/g, "-")}.png`;
  const file = await pickAbsolutePath({ mode: "save", title: "Save the chart as a picture", start });
  if (file === undefined) return;
  await host.savePicture(file, png);
  toast(`Saved ${file}`);
}

/** From another tab, what is open already is shown and not closed. */
function inDataTab(part: "profiling" | "charting", toggle: () => void) {
  const { bottom, bottomTab } = useLayout.getState();
  flushSync(() => {
    if (!useProfile.getState()[part] || (bottom && bottomTab === "Data")) toggle();
    showBottomTab("Data");
  });
  // The grid's headings lie between, with several stops of Tab each.
  document.querySelector<HTMLElement>(":is(.profile, .chart-view) select")?.focus();
}

const ofRows = { menu: "View", section: "rows", enabled: () => usePreview.getState().subject !== undefined } as const;

registerCommands([
  { id: "data.profile", title: "Profile the columns", ...ofRows, run: () => inDataTab("profiling", toggleProfile) },
  { id: "data.chart", title: "Chart the rows", ...ofRows, run: () => inDataTab("charting", toggleChart) },
  {
    id: "data.save-chart",
    title: "Save the chart as a picture…",
    enabled: () => shownChart() !== undefined,
    run: saveChart,
  },
]);

import { resolve } from "node:path";
import type { Measure, Snapshot } from "../../../shared/performance.ts";
import {
  accountColumns,
  measureLabel,
  series,
  seriesColours,
  stepNames,
  stepTotals,
  timeline,
  timeShare,
} from "../../../shared/performance.ts";
import { describeCause, describeOrigin } from "../../../shared/rejects.ts";
import { describeFailure } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import {
  counted,
  describeState,
  describeWithEnvironment,
  formatBriefly,
  formatBytes,
  formatCount,
  formatDuration,
  formatTime,
} from "../../../shared/run-words.ts";
import { verdictSentence } from "../../../shared/verdict.ts";
import { writeWhole } from "../../connectors/files/write-whole.ts";
import { formatLogLine } from "../../base/logger.ts";
import { runStore } from "./store.ts";

const ROWS_OF_A_CAUSE = 100;
/** Of a longer log, the page has this many lines from each end. */
const LOG_LINES = 10_000;
const PLOT = { left: 48, top: 8, width: 840, height: 170 };

const STYLE = `
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif; --line: #8884; --trouble: #d9363e }
body { max-width: 960px; margin: 32px auto; padding: 0 16px } h2 { margin-top: 32px } h3 { margin: 20px 0 4px }
div { overflow-x: auto } table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: 3px 8px; border-bottom: 1px solid var(--line); text-align: left; white-space: nowrap }
.counts :is(th, td):not(:first-child) { text-align: right } .bad { color: var(--trouble) }
.verdict { padding: 8px 12px; border-radius: 6px; background: #f59e0b22 } .key { margin-right: 16px; white-space: nowrap }
pre { font-size: 12px; white-space: pre-wrap; overflow-wrap: anywhere } svg text { font-size: 11px; fill: #888 }
svg line { stroke: var(--line) } polyline { fill: none; stroke-width: 2 } polyline:hover { stroke-width: 4 }`;

/** Markup that is safe as it stands. Anything else that is put into `html` is escaped. */
class Markup {
  readonly text: string;
  constructor(text: string) {
    this.text = text;
  }
}

type Content = Markup | string | number | boolean | null | undefined | Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(render).join("");
  return String(content ?? "").replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

const markup = (parts: TemplateStringsArray, ...contents: Content[]) =>
  new Markup(parts.map((part, index) => part + render(contents[index])).join(""));

function table(kind: string, heads: string[], rows: Content[][]): Markup {
  const body = rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>`);
  return markup`<div><table class="${kind}"><tr>${heads.map((head) => markup`<th>${head}</th>`)}</tr>${body}</table></div>`;
}

function chart(run: RunRecord, points: Snapshot[], measure: Measure): Markup {
  const { left, top, width, height } = PLOT;
  const lines = stepNames(run.metrics).map((step, index) => {
    return {
      step,
      colour: seriesColours[index % seriesColours.length],
      data: series(run.metrics, points, step, measure),
    };
  });
  const most = lines.flatMap(({ data }) => data).reduce((highest, { y }) => Math.max(highest, y), 0);
  if (most === 0) return markup``;
  const magnitude = 10 ** Math.floor(Math.log10(most));
  const highest = magnitude * [1, 2, 4, 6, 8, 10].find((round) => round * magnitude >= most * 0.999)!;
  const seconds = Math.max(run.elapsed, 1) / 1000;
  const grid = [0, 0.25, 0.5, 0.75, 1].map((part) => {
    const y = top + height * (1 - part);
    return markup`<line x1="${left}" x2="${left + width}" y1="${y}" y2="${y}"/>
<text x="${left - 6}" y="${y + 4}" text-anchor="end">${formatBriefly(highest * part)}</text>
<text x="${left + width * part}" y="${top + height + 16}" text-anchor="middle">${formatDuration(run.elapsed * part)}</text>`;
  });
  const curves = lines.map(({ step, colour, data }) => {
    const places = data.map(
      ({ x, y }) => `${(left + (x / seconds) * width).toFixed(1)},${(top + height * (1 - y / highest)).toFixed(1)} `,
    );
    return markup`<polyline stroke="${colour}" points="${places}"><title>${step}</title></polyline>`;
  });
  const title = measureLabel(measure);
  return markup`<h3>${title}</h3><svg viewBox="0 0 928 200" role="img" aria-label="${title}">${grid}${curves}</svg>
<p>${lines.map(({ step, colour }) => markup`<span class="key"><span style="color: ${colour}">●</span> ${step}</span> `)}</p>`;
}

async function performance(run: RunRecord): Promise<Content> {
  if (run.metrics.length === 0) return [];
  const points = timeline(run, await runStore.snapshots(run.id));
  const { usage } = run;
  const totals = stepTotals(run);
  const columns = accountColumns(totals);
  const rows = totals.map((step) => [
    step.step,
    ...[...columns.map(({ count }) => step[count]), step.rate].map(formatCount),
    ...[step.busy, step.blocked, step.waiting].map((time) => timeShare(time, run.elapsed)),
  ]);
  return [
    markup`<h2>Performance</h2>`,
    run.verdict && markup`<p class="verdict">${verdictSentence(run.verdict)}</p>`,
    run.advice.map(({ step, message, sql }) => markup`<p><b>${step}:</b> ${message}</p><pre>${sql?.text}</pre>`),
    usage &&
      markup`<p>Memory: ${formatBytes(usage.mostMemory)} at most. Spilled to disk: ${formatBytes(usage.spilled)}. Processor time: ${formatDuration(usage.processor)}.</p>`,
    table("counts", ["Step", ...columns.map(({ label }) => label), "Rows/s", "Busy", "Blocked", "Waiting"], rows),
    (["rows", "busy", "inputBuffer"] as const).map((measure) => chart(run, points, measure)),
  ];
}

async function errors(run: RunRecord): Promise<Content> {
  const stored = await runStore.rejectedRows(run.id);
  const sections = stored.causes().map((cause) => {
    const rows = stored.page(cause.id, 0, ROWS_OF_A_CAUSE).map((row) => {
      const failed = (at: number) => row.failures.some(({ field }) => field === cause.fields[at].name);
      const cells = row.values.map((value, at) => (failed(at) ? markup`<b class="bad">${value}</b>` : value));
      return [describeOrigin(row), ...cells, row.failures.map(describeFailure).join("; ")];
    });
    return [
      markup`<h3>${cause.step}: ${describeCause(cause)} <span class="bad">${counted(cause.rows, "row")}</span></h3>`,
      table("", ["Source", ...cause.fields.map(({ name }) => name), "Failure"], rows),
      cause.rows > rows.length
        ? markup`<p>For all of them: <code>samovar rejects ${run.id} --out FILE.csv</code></p>`
        : [],
    ];
  });
  return sections.length > 0 ? [markup`<h2>Errors</h2>`, sections] : [];
}

async function section(run: RunRecord): Promise<Content> {
  return [
    markup`<h1>${run.entry ?? run.name}</h1>`,
    markup`<p>${describeWithEnvironment(run.values)}</p>`,
    markup`<p><b>${describeState(run)}</b> · ${formatTime(run.startedAt).slice(0, 19)} · ${formatDuration(run.elapsed)} · ${run.file}</p>`,
    run.error && markup`<p class="bad">${run.error.step && `${run.error.step}: `}${run.error.message}</p>`,
    await performance(run),
    await errors(run),
    await Promise.all((await runStore.children(run.id)).map(section)),
  ];
}

async function logOf(run: string): Promise<string> {
  const log = await runStore.openLog(run);
  const lines = (start: number, count: number) => log.lines(start, count).map(formatLogLine);
  const left = log.total - 2 * LOG_LINES;
  if (left <= 0) return lines(0, log.total).join("\n");
  const gap = `… ${counted(left, "line")} left out. For the whole log: samovar runs ${run} --log`;
  return [...lines(0, LOG_LINES), gap, ...lines(log.total - LOG_LINES, LOG_LINES)].join("\n");
}

/** Writes a run's verdict, steps, charts, errors and log as one page, which has no script and loads nothing. */
export async function writeReport(id: string, path: string): Promise<void> {
  const run = await runStore.read(id);
  const page = markup`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${run.name}: ${describeState(run)}</title><style>${new Markup(STYLE)}</style>
${await section(run)}<h2>Log</h2><pre>${await logOf(id)}</pre></html>
`;
  await writeWhole(resolve(path), (file) => file.write(page.text));
}

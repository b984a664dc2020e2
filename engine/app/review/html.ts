import { escapeUTF8 as escaped } from "entities";
import type { ChangedSetting } from "../../../shared/api/repositories.ts";
import { isNumeric } from "../../../shared/fields.ts";
import type { Review, ReviewedRows } from "./review.ts";
import {
  cellText,
  describeAffected,
  describeHop,
  describeRows,
  describeVersions,
  linesOf,
  signs,
  titleOfRows,
} from "./words.ts";

const STYLE = `
:root { color-scheme: light dark; --muted: light-dark(#686863, #9c9ea3); --border: light-dark(#e3e3df, #2c2e31);
  --new: light-dark(#0f766e, #3cc7b3); --old: light-dark(#c62a36, #f7707a); }
body { max-width: 1100px; margin: 32px auto; padding: 0 20px; font: 14px/1.5 system-ui, sans-serif;
  color: light-dark(#1c1c1a, #e9e9e7); background: light-dark(#fff, #1b1c1e); }
h1 { margin: 40px 0 0; font-size: 20px; } h2 { margin: 24px 0 8px; font-size: 15px; } h3 { margin: 14px 0 4px; font-size: 14px; }
p { margin: 4px 0; } small, .muted { color: var(--muted); font-weight: 400; }
.scroll { overflow: auto; } table { border-collapse: collapse; }
th, td { padding: 3px 10px; border-bottom: 1px solid var(--border); text-align: left; vertical-align: top; }
.settings { width: 100%; } .settings th { width: 160px; color: var(--muted); font-weight: 400; }
.rows td, .line { font: 12.5px/1.6 ui-monospace, monospace; white-space: pre-wrap; } .rows td { white-space: pre; }
.rows small { display: block; }
.number { text-align: right; } .line { padding: 0 6px; overflow-wrap: anywhere; }
[data-sign="+"] { --tone: var(--new); } [data-sign="-"] { --tone: var(--old); }
[data-sign] { background: color-mix(in srgb, var(--tone, transparent) 9%, transparent); }
.differs { background: color-mix(in srgb, var(--tone) 22%, transparent); font-weight: 600 !important; }`;

const each = <Item>(items: Item[], html: (item: Item, at: number) => string) => items.map(html).join("");
const section = (title: string, body: string) => body && `<h2>${escaped(title)}</h2>\n${body}\n`;
const line = (sign: string, text: string) => `<div class="line" data-sign="${sign}">${sign} ${escaped(text)}</div>`;

function settingsTable(settings: ChangedSetting[]): string {
  const row = (setting: ChangedSetting) =>
    `<tr><th scope="row">${escaped(setting.label)}<td>${each(linesOf(setting), ({ sign, text }) => line(sign, text))}\n`;
  return settings.length > 0 ? `<table class="settings">${each(settings, row)}</table>` : "";
}

function rowsSection(reviewed: ReviewedRows): string {
  const { changes: { fields = [] } = {}, lines = [] } = reviewed;
  const head = each(
    fields,
    ({ name, type, mark }) =>
      `<th scope="col">${escaped(name)} <small>${[type, mark].filter(Boolean).join(", ")}</small>`,
  );
  const body = each(lines, (row) => {
    const sign = row.change ? signs[row.change] : " ";
    const cells = each(fields, ({ type }, at) => {
      const classes = [
        isNumeric(type) && "number",
        row.differs?.includes(at) && "differs",
        row.values[at] === null && "muted",
      ];
      return `<td class="${classes.filter(Boolean).join(" ")}">${escaped(cellText(row, at))}`;
    });
    return `<tr data-sign="${sign}"><td>${sign}<td class="muted">${escaped(row.source ?? "")}${cells}\n`;
  });
  const table =
    body && `<div class="scroll"><table class="rows"><tr><td><th scope="col">Source${head}\n${body}</table></div>`;
  return section(titleOfRows(reviewed), `<p>${escaped(describeRows(reviewed))}</p>${table}`);
}

function article(review: Review): string {
  const steps = each(
    review.steps,
    ({ name, difference, settings }) =>
      `<h3>${escaped(name)} <small>${difference}</small></h3>${settingsTable(settings)}`,
  );
  const affected = each(review.affected, (effect) => {
    const target = effect.writes ? ` <small>writes ${escaped(effect.writes)}</small>` : "";
    return `<tr><th scope="row">${escaped(effect.step)}${target}<td>${escaped(describeAffected(effect))}\n`;
  });
  return [
    `<h1>${escaped(review.flow)}</h1><p class="muted">${escaped(describeVersions(review))}</p>\n`,
    section("The flow's settings", settingsTable(review.settings)),
    section("Steps", steps),
    section(
      "Hops",
      each(review.hops, ({ hop, difference }) => line(signs[difference], describeHop(hop))),
    ),
    section("May be affected", affected && `<table>${affected}</table>`),
    each(review.rows, rowsSection),
  ].join("");
}

/** One page that loads nothing and runs nothing. */
export const reviewPage = (reviews: Review[]) => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Changes: ${escaped(reviews.map(({ flow }) => flow).join(", ") || "none")}</title>
<style>${STYLE}</style>
${each(reviews, article) || "<p>No flow has changed.</p>"}
</html>
`;

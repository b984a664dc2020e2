import type { Review, ReviewedRows } from "../engine/app/review/review.ts";
import {
  cellText,
  describeAffected,
  describeHop,
  describeRows,
  describeVersions,
  linesOf,
  signs,
  titleOfRows,
} from "../engine/app/review/words.ts";
import type { ChangedSetting } from "../shared/api/repositories.ts";
import { printTable, visible } from "./print.ts";

const SHOWN_CHARACTERS = 60;

const print = (text: string) => console.log(visible(text));

function heading(text: string): void {
  console.log();
  print(text);
}

function printSettings(settings: ChangedSetting[], indent: string): void {
  for (const setting of settings) {
    const lines = linesOf(setting);
    if (lines.length === 1 && lines[0].sign !== " ") {
      print(`${indent}${lines[0].sign} ${setting.label}: ${lines[0].text}`);
      continue;
    }
    print(`${indent}~ ${setting.label}`);
    for (const { sign, text } of lines) print(`${indent}    ${sign} ${text}`);
  }
}

function printRows(reviewed: ReviewedRows): void {
  const { changes, lines = [] } = reviewed;
  heading(titleOfRows(reviewed));
  print(`  ${describeRows(reviewed)}`);
  if (!changes || lines.length === 0) return;
  const rows = lines.map((row) => {
    const cells = changes.fields.map((_, at) => {
      const text = cellText(row, at);
      if (row.differs?.includes(at)) return `[${text}]`;
      return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS).toWellFormed()}…` : text;
    });
    return [`  ${row.change ? signs[row.change] : " "}`, row.source ?? "", ...cells];
  });
  printTable([["", "", ...changes.fields.map(({ name }) => name)], ...rows]);
}

export function printReview(review: Review): void {
  print(`${review.flow}, ${describeVersions(review)}`);
  if (review.settings.length > 0) heading("The flow's settings");
  printSettings(review.settings, "  ");
  if (review.steps.length > 0) heading("Steps");
  for (const { name, difference, settings } of review.steps) {
    print(`  ${signs[difference]} ${name}`);
    printSettings(settings, "      ");
  }
  if (review.hops.length > 0) heading("Hops");
  for (const { hop, difference } of review.hops) print(`  ${signs[difference]} ${describeHop(hop)}`);
  if (review.affected.length > 0) heading("May be affected");
  for (const effect of review.affected)
    print(`  ${effect.step}${effect.writes ? `, which writes ${effect.writes}` : ""}: ${describeAffected(effect)}`);
  review.rows.forEach(printRows);
}

import { escapeUTF8 } from "entities";
import type { TestResult } from "../../../shared/api/step-tests.ts";

export interface SuiteResult {
  file: string;
  results: TestResult[];
}

/** XML has no way to write most control characters. */
const escaped = (text: string) =>
  escapeUTF8(text.toWellFormed().replace(/[\0-\x08\x0B\x0C\x0E-\x1F\uFFFE\uFFFF]/g, "\uFFFD"));

function totals(results: TestResult[]): string {
  const failures = results.filter(({ differences }) => differences.length > 0).length;
  const errors = results.filter(({ error }) => error !== undefined).length;
  const time = results.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3);
  return `tests="${results.length}" failures="${failures}" errors="${errors}" time="${time}"`;
}

function testCase(file: string, { name, seconds, differences, error }: TestResult): string {
  const start = `    <testcase classname="${escaped(file)}" name="${escaped(name)}" time="${seconds.toFixed(3)}"`;
  const [tag, lines] = error === undefined ? ["failure", differences] : ["error", [error]];
  if (lines.length === 0) return `${start}/>`;
  return `${start}>\n      <${tag} message="${escaped(lines[0])}">${escaped(lines.join("\n"))}</${tag}>\n    </testcase>`;
}

export const junitXml = (suites: SuiteResult[]) =>
  [
    `<?xml version="1.0" encoding="UTF-8"?>`,
    `<testsuites ${totals(suites.flatMap(({ results }) => results))}>`,
    ...suites.flatMap(({ file, results }) => [
      `  <testsuite name="${escaped(file)}" ${totals(results)}>`,
      ...results.map((result) => testCase(file, result)),
      "  </testsuite>",
    ]),
    "</testsuites>\n",
  ].join("\n");

import { hash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { counted } from "../../../../shared/run-words.ts";
import { SettingError, withFixes } from "../../../base/errors.ts";
import { Batch } from "../../../data/batch.ts";
import type { ActionResult, PlanContext, StepPlan, StepRun } from "../../../sdk/step.ts";
import { pathOfKeys } from "../../formats/json/json-path.ts";
import { asListed, splitLists, withChildren } from "../../formats/records/detect-children.ts";
import type { NestedSettings } from "../../formats/records/nesting.ts";
import { withoutToken } from "../answer.ts";
import { withHomeFile } from "../api/home-file.ts";
import { detectPaging, itemsPathOf } from "../paging/detect-paging.ts";
import type { Answer } from "../paging/page.ts";
import { Page } from "../paging/page.ts";
import { pager } from "../paging/pages.ts";
import { withCursorValue } from "./item-cursor.ts";
import type { RestSettings } from "./requests.ts";
import { onlyReads, planRequests, withItemsCounted } from "./requests.ts";
import { readingOf } from "./settings.ts";

const SAMPLED_PAGES = 3;

type Send = (address: string) => Promise<Answer>;

/** Works with the step's request as the first run sends it, to look at its answers. */
async function withRequest<Result>(
  given: RestSettings,
  context: PlanContext,
  work: (address: string, send: Send) => Promise<Result>,
): Promise<Result> {
  const advice = 'choose an "Example answer" under Advanced, or list the fields';
  if (!onlyReads(given))
    throw new SettingError(
      "fields",
      `A ${given.method} is not sent just to look. Turn on "The request only reads" if it does, or ${advice}`,
    );
  if (given.urlField || given.bodyField || given.parameters.some(({ field }) => field))
    throw new SettingError("fields", `The request depends on a row, so none can be sent yet. To go on, ${advice}`);
  const requests = await (
    await planRequests(given, context)
  )(context.environment.run?.signal ?? new AbortController().signal);
  try {
    const whole = requests.requestFor(Batch.of([], new Float64Array(1)));
    const { start, parameter } = given.cursor ?? {};
    const request = start ? withCursorValue(whole, parameter, start) : whole;
    return await work(request.url, requests.sender(request));
  } finally {
    await requests.close();
  }
}

async function firstPages(given: RestSettings, address: string, send: Send): Promise<string[]> {
  const texts: string[] = [];
  const answersFrom = pager(
    { ...withItemsCounted(given), mostPages: Math.min(SAMPLED_PAGES, given.mostPages ?? Infinity) },
    () => {},
  );
  for await (const answer of answersFrom(address, send)) texts.push(withoutToken(answer.text, answer));
  return texts.filter((text) => text.trim());
}

/** The reading of the items, with answers to detect their fields in. */
async function sampled(given: RestSettings, context: PlanContext) {
  const { nesting, settings } = readingOf(given);
  if (given.exampleFile) return { nesting, settings };
  const documents = await withRequest(given, context, (address, send) => firstPages(given, address, send));
  return { nesting, settings: { ...settings, documents } };
}

/** An API may have no items on a quiet night. A step with a cursor then keeps the fields that it last detected here. */
function orLastDetected<Found extends { found: Partial<NestedSettings> }>(
  detected: Found,
  { rows, format, fields, children, key }: RestSettings,
  { environment, name }: PlanContext,
): Promise<Found> {
  const step = JSON.stringify([environment.data.file, name, rows, format, fields, children, key]);
  const signal = environment.run?.signal ?? new AbortController().signal;
  return withHomeFile(`${hash("sha256", step).slice(0, 32)}.fields`, signal, (kept, path) => {
    if (!detected.found.fields?.length)
      return kept?.length ? { found: JSON.parse(String(kept)), doubts: [] } : detected;
    writeFileSync(path, JSON.stringify(detected.found));
    return detected;
  }) as Promise<Found>;
}

/** The settings that the items are read by, with any fields that are not listed. */
export async function withItemFields(given: RestSettings, context: PlanContext): Promise<NestedSettings> {
  const { settings } = readingOf(given);
  if ([given, ...given.children].every(({ fields }) => fields.length > 0)) return settings;
  const { found, doubts } = await context.ask(async () => {
    const sample = await sampled(given, context);
    const detected = await withChildren(sample.nesting)(sample.settings, context);
    return given.cursor ? orLastDetected(detected, given, context) : detected;
  });
  if (doubts.length > 0) throw withFixes(new SettingError("fields", doubts[0].message), doubts[0].fixes);
  if (!found.fields?.length)
    throw new SettingError(
      "fields",
      `The first answer has no items at ${given.rows} to detect the fields in. List them`,
    );
  const detected = given.fields.length === 0;
  return { ...settings, ...found, keepZeros: given.keepZeros || detected, detected };
}

const DETECTED_TYPE =
  "its type was detected in the first pages of all items. Press Detect to list the fields, and then change the type";

/** A cursor's new items are seldom on the pages that the types were detected in, so a value that does not fit says why. */
export function withTypeAdvice(plan: StepPlan, given: RestSettings): StepPlan {
  const isDetected = (field = "") =>
    (given.children.findLast(({ name }) => field.includes(`${name}.`)) ?? given).fields.length === 0;
  const advised = (run: StepRun): StepRun => ({
    ...run,
    rejecter(batch) {
      const reject = run.rejecter(batch);
      return (row, failure) => {
        const isOfType = /^NOT_AN?_(?!LIST)/.test(failure.code) && isDetected(failure.field);
        const detail = [failure.detail ?? [], DETECTED_TYPE].flat().join("; ");
        reject(row, isOfType ? { ...failure, detail } : failure);
      };
    },
  });
  return given.exampleFile ? plan : { ...plan, open: (run) => plan.open(advised(run)) };
}

/** Finds the format, the list of items and the paging, as far as the settings leave them open. */
async function detectShape(given: RestSettings, address: string, ask: Send) {
  const answers = new Map<string, Answer>();
  const send: Send = async (each) => answers.get(each) ?? answers.set(each, await ask(each)).get(each)!;
  const first = new Page(await send(address));
  const isXml =
    !first.isJson && /^\s*</.test(first.answer.text) && !/html/.test(String(first.answer.headers["content-type"]));
  if (!first.isJson && !isXml) throw new SettingError("url", `The answer is neither JSON nor XML: ${first.quoted}`);
  const list = first.isJson ? itemsPathOf(first) : undefined;
  const listed = list === undefined ? "$" : `$${list && pathOfKeys(list.split("."))}[*]`;
  const shape = {
    format: isXml ? ("xml" as const) : ("json" as const),
    rows: given.rows ?? (isXml ? undefined : listed),
  };
  const paging = given.paging === "none" ? await detectPaging(first, address, shape.rows, ask) : undefined;
  const found = { ...shape, ...paging?.found };
  return { found, note: paging?.note, documents: await firstPages({ ...given, ...found }, address, send) };
}

/** The Detect button. */
export async function detectItems(given: RestSettings, context: PlanContext): Promise<ActionResult> {
  const shape = given.exampleFile
    ? undefined
    : await withRequest(given, context, (address, send) => detectShape(given, address, send));
  const { nesting, settings } = readingOf({ ...given, ...shape?.found, fields: [] });
  const sample = { ...settings, documents: shape?.documents };
  // Values beside the items describe the page, so they are left out, as they are where the path is given.
  const rows = sample.rows ?? (await nesting.detect(sample, context)).found.rows ?? "$[*]";
  const { found, doubts } = await withChildren(nesting)({ ...sample, rows }, context);
  const { fields = [], children } = found;
  const said = [
    `Found ${counted(fields.length, "field")} at ${rows}`,
    shape?.note ?? [],
    doubts.map(({ message }) => message),
  ];
  return {
    settings: { ...shape?.found, rows, fields, children: asListed(children), keepZeros: true },
    message: said.flat().join(". "),
  };
}

export async function findLists(given: RestSettings, context: PlanContext): Promise<ActionResult> {
  if (!given.rows) throw new SettingError("rows", "Detect the items first");
  const { nesting, settings } = await sampled(given, context);
  return splitLists(nesting, settings, context);
}

// Each run detects afresh, so a guess at `1,250` or `03.04.2024` could differ from what the same step did the night before.
// So could a currency, a percent sign, or the zeros that a code starts with.
import { isDeepStrictEqual } from "node:util";
import type { Field } from "../../../../shared/fields.ts";
import { homeNote } from "../../../base/home-notes.ts";
import { flowIds } from "../../../sdk/flow-ids.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { Way } from "./detect-type.ts";
import { answers } from "./detect-type.ts";
import type { Detected } from "./detection.ts";
import { looseName } from "./match-columns.ts";
import { changeOfSign, isWorthNoting, shapeOf } from "./signs.ts";

const SETTINGS = { decimalMark: "Decimal mark (decimalMark)", dateOrder: "Day and month (dateOrder)" };

/** Rows that name their currency can be told apart. */
const NAMES_CURRENCY = /currency|währung|\b(curr|ccy|devise|moneda|moeda|valuta)\b/i;

const inWords = (way: string) => (way.endsWith("-first") ? `the ${way.replace("-", " ")}` : `a decimal ${way}`);

/** Why a few values that may be mistakes do not settle a column against what came before. */
export const againstEarlier = ({ name, habit, way, stray }: Way, earlier: string) =>
  `Too few values are like "${stray}" to read ${name} with ${inWords(way)}, as earlier files had ${inWords(earlier)}. Correct them, or set ${SETTINGS[habit]}`;

type Ways = Record<string, Pick<Way, "way" | "ground">>;

/** Adds a doubt for each guess that goes against an earlier run, and a remark for other changes. A run notes its own ways. */
export async function besideEarlierRuns<Found extends { fields?: unknown[] }>(
  detected: Detected<Found>,
  context: PlanContext,
  changedColumns = "stop",
): Promise<Detected<Found>> {
  const { environment, name: step, preview } = context;
  if (!detected.ways?.length) return detected;
  const { file, stepNames } = environment.data;
  const note = homeNote<[step: string, ways: Ways][]>("spellings", [await flowIds.get().idOf(file)]);
  const bySteps = new Map(note.read());
  // A step that has no runs under its name may be one that the flow no longer has, renamed.
  const gone = [...bySteps].filter(([name]) => !stepNames.includes(name));
  const earlier: Ways = bySteps.get(step) ?? Object.assign({}, ...gone.map(([, ways]) => ways));
  const latest = { ...earlier };
  const doubts = [...detected.doubts];
  const remarks = [...detected.remarks];
  const fields = (detected.found.fields ?? []) as Field[];
  const namesCurrency = fields.some(({ name }) => NAMES_CURRENCY.test(name));
  for (const shown of detected.ways) {
    const { name, column, habit, way } = shown;
    const key = `${habit} ${looseName(name)}`;
    const before = earlier[key];
    if (!("ground" in shown)) {
      const change = before && !(habit === "currency" && namesCurrency) && changeOfSign(shown, before.way);
      if (change || isWorthNoting(shown)) latest[key] = { way: shapeOf(shown), ground: "certain" };
      if (change && changedColumns === "stop")
        doubts.push({
          column,
          setting: "changedColumns",
          message: `${change}. Mend the file, list the fields, or set changedColumns: read if the change is meant`,
          fixes: [{ label: "Read it as it is now", settings: { changedColumns: "read" } }],
        });
      continue;
    }
    const { ground, example, stray } = shown;
    if (before?.way !== way || ground === "certain") latest[key] = { way, ground };
    if (!before || before.way === way) continue;
    const change = `${name} "${example}" is read with ${inWords(way)}, but an earlier run read ${name} with ${inWords(before.way)}`;
    if (ground === "usual" || stray)
      doubts.push({
        column,
        setting: shown.habit,
        message: stray
          ? againstEarlier(shown, before.way)
          : `Nothing in the file shows how to read ${name} "${example}". It is usual with ${inWords(way)}, but an earlier run read ${name} with ${inWords(before.way)}. Set ${SETTINGS[shown.habit]}`,
        fixes: [before.way, way].map((each) => ({ label: answers[each], settings: { [habit]: each } })),
      });
    else if (before.ground !== "certain") remarks.push(`${change}. That was a guess, so check the rows of that run`);
    else if (ground === "neighbours") remarks.push(`${change}. Only the other columns show which is right`);
  }
  if (environment.run && !preview && doubts.length === 0 && !isDeepStrictEqual(latest, bySteps.get(step)))
    note.write([...bySteps.set(step, latest)]);
  return { ...detected, doubts, remarks };
}

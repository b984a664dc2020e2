// Each run detects afresh, so a guess at `1,250` or `03.04.2024` could differ from what the same step did the night before.
import { isDeepStrictEqual } from "node:util";
import { homeNote } from "../../../base/home-notes.ts";
import { flowIds } from "../../../sdk/flow-ids.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { Way } from "./detect-type.ts";
import { answers } from "./detect-type.ts";
import type { Detected } from "./detection.ts";
import { looseName } from "./match-columns.ts";

const SETTINGS = { decimalMark: "Decimal mark (decimalMark)", dateOrder: "Day and month (dateOrder)" };

const inWords = (way: string) => (way.endsWith("-first") ? `the ${way.replace("-", " ")}` : `a decimal ${way}`);

/** Why a few values that may be mistakes do not settle a column against what came before. */
export const againstEarlier = ({ name, habit, way, stray }: Way, earlier: string) =>
  `Too few values are like "${stray}" to read ${name} with ${inWords(way)}, as earlier files had ${inWords(earlier)}. Correct them, or set ${SETTINGS[habit]}`;

type Ways = Record<string, Pick<Way, "way" | "ground">>;

/** Adds a doubt for each guess that goes against an earlier run, and a remark for other changes. A run notes its own ways. */
export async function besideEarlierRuns<Found>(
  detected: Detected<Found>,
  context: PlanContext,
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
  for (const taken of detected.ways) {
    const { name, column, habit, way, ground, example, stray } = taken;
    const key = `${habit} ${looseName(name)}`;
    const before = earlier[key];
    if (before?.way !== way || ground === "certain") latest[key] = { way, ground };
    if (!before || before.way === way) continue;
    const change = `${name} "${example}" is read with ${inWords(way)}, but an earlier run read ${name} with ${inWords(before.way)}`;
    if (ground === "usual" || stray)
      doubts.push({
        column,
        setting: habit,
        message: stray
          ? againstEarlier(taken, before.way)
          : `Nothing in the file shows how to read ${name} "${example}". It is usual with ${inWords(way)}, but an earlier run read ${name} with ${inWords(before.way)}. Set ${SETTINGS[habit]}`,
        fixes: [before.way, way].map((each) => ({ label: answers[each], settings: { [habit]: each } })),
      });
    else if (before.ground !== "certain") remarks.push(`${change}. That was a guess, so check the rows of that run`);
    else if (ground === "neighbours") remarks.push(`${change}. Only the other columns show which is right`);
  }
  if (environment.run && !preview && doubts.length === 0 && !isDeepStrictEqual(latest, bySteps.get(step)))
    note.write([...bySteps.set(step, latest)]);
  return { ...detected, doubts, remarks };
}

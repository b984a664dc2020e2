// What a server's answers can leave unclear, and the settings that settle it.
import type { Fix } from "../../../shared/fixes.ts";
import type { Failure } from "../../../shared/run.ts";
import { SettingError, withFixes } from "../../base/errors.ts";
import type { Remedy } from "../../sdk/step.ts";

/** By setting: its title, which each message quotes, and the values to offer by the label of their button. */
const doubts = {
  postRedirect: {
    title: "If a POST is redirected",
    offers: { "Send the data to the new address": "resend", "Only fetch the answer there": "fetch" },
  },
  answerEncoding: { title: "Encoding of the answer", offers: { "Read it as windows-1252": "windows-1252" } },
  firstNumber: { title: "Count from", offers: { "Count from 1": 1, "Count from 0": 0 } },
  mayBeOnePage: { title: "The first page may be the only one", offers: { "Accept a single page": true } },
  endsUnmarked: { title: "The last page just leaves it out", offers: { "Take such a page for the last": true } },
  mayLackItems: {
    title: "An answer without items may leave their list out",
    offers: { "Take it for no items": true },
  },
  checkLastPage: { title: "Check the last page", offers: { "Accept any last page": false } },
  checkShifts: { title: "Check that pages have not shifted", offers: { "Accept skipped or repeated items": false } },
};

type Key = keyof typeof doubts;

const fixesFor = (key: Key): Fix[] =>
  Object.entries(doubts[key].offers).map(([label, value]) => ({ label, settings: { [key]: value } }));

export const unclear = (key: Key, message: string) => withFixes(new SettingError(key, message), fixesFor(key));

/** The same fixes, for rows that failed. */
export function remediesFor(failures: Failure[]): Remedy[] {
  return (Object.keys(doubts) as Key[]).flatMap((key) => {
    const cures = ({ message = "" }: Failure) => message.includes(`"${doubts[key].title}"`);
    return failures.some(cures)
      ? fixesFor(key).map((fix) => ({ ...fix, message: "got an unclear answer", cures }))
      : [];
  });
}

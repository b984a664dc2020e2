import { resolve } from "node:path";
import type { Command } from "commander";
import { reviewPage } from "../../engine/app/review/html.ts";
import type { Review } from "../../engine/app/review/review.ts";
import { review } from "../../engine/app/review/review.ts";
import type { Revisions } from "../../engine/app/review/versions.ts";
import { versionsOf } from "../../engine/app/review/versions.ts";
import { MOST_COMPARED_ROWS } from "../../engine/app/design/changes/compare-rows.ts";
import { messageOf } from "../../engine/base/errors.ts";
import { redact } from "../../engine/base/secrets.ts";
import { saveFile } from "../../engine/connectors/files/write-whole.ts";
import { formatCount } from "../../shared/run-words.ts";
import type { InputFlags } from "../options.ts";
import { EXIT, repeated, runInputs, wholeNumber, withInputFlags } from "../options.ts";
import { printReview } from "../print-review.ts";

interface Flags extends InputFlags, Revisions {
  rows?: boolean;
  step?: string[];
  sample?: number;
  limit?: number;
  html?: string;
  json?: boolean;
}

function rowsWanted({ rows, step, sample, limit }: Flags) {
  if (!rows && (step ?? sample ?? limit) !== undefined) throw new Error("--step, --sample and --limit need --rows");
  if (sample && sample > MOST_COMPARED_ROWS)
    throw new Error(`--sample can be ${formatCount(MOST_COMPARED_ROWS)} at most`);
  return rows ? { steps: step, sample: sample ?? 1000, shown: limit ?? 20 } : undefined;
}

export default function define(program: Command): void {
  withInputFlags(
    program.command("diff <path> [later]").description("show what has changed in a flow, or in a folder's flows"),
  )
    .option("--from <revision>", "the earlier revision (default: HEAD)")
    .option("--to <revision>", "the later revision (default: the working copy)")
    .option("--rows", "preview both versions, and show the rows that differ")
    .option("--step <name>", "compare the rows of this step, in place of the last ones (repeatable)", repeated)
    .option("--sample <N>", "read this many rows of each source (default: 1000)", wholeNumber(1))
    .option("--limit <N>", "show this many rows of each step (default: 20)", wholeNumber(0))
    .option("--html <file>", "write one HTML page, in place of the text")
    .option("--json", "print a JSON list, in place of the text")
    .action(async (path: string, later: string | undefined, flags: Flags) => {
      const options = { inputs: runInputs(flags), rows: rowsWanted(flags) };
      const reviews: Review[] = [];
      const all = await versionsOf(path, later, flags);
      let skipped = 0;
      for (const versions of all) {
        try {
          const reviewed = await review(versions, options);
          if (reviewed) reviews.push(reviewed);
        } catch (error) {
          // One broken flow hides no other.
          if (all.length === 1) throw error;
          console.error(`${versions.name} was not compared. ${redact(messageOf(error))}`);
          skipped++;
        }
      }
      if (flags.html) await saveFile(resolve(flags.html), reviewPage(reviews));
      if (flags.json) console.log(JSON.stringify(reviews));
      for (const [at, reviewed] of flags.html || flags.json ? [] : reviews.entries()) {
        if (at > 0) console.log();
        printReview(reviewed);
      }
      if (reviews.length + skipped === 0) console.error("No flow has changed");
      const failed = reviews.flatMap(({ rows }) => rows).some(({ error }) => error);
      if (failed) console.error("Some rows could not be compared");
      process.exitCode = failed || skipped > 0 ? EXIT.failure : EXIT.success;
    });
}

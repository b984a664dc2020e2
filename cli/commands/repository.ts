import type { Command } from "commander";
import { findFlow, flowEnding, plainDirectory } from "../../engine/storage/repositories/find-flow.ts";
import { existingRepository, openRepository } from "../../engine/storage/repositories/open-repository.ts";
import { restore } from "../../engine/storage/repositories/repository.ts";
import { pathWithin } from "../../engine/base/system/paths.ts";
import type { Renamed } from "../../shared/api/repositories.ts";
import { flowKindOf } from "../../shared/flow-files.ts";
import { counted, formatTime, nounFor } from "../../shared/run-words.ts";
import { printTable } from "../print.ts";
import { resolve } from "node:path";

const renaming = () => import("../../engine/app/flows/rename.ts");

async function flowIn(root: string, name: string) {
  const repository = existingRepository(root);
  return { repository, path: pathWithin(repository.root, await findFlow(root, "/", name)) };
}

function report({ moved, updated, warnings }: Renamed): void {
  for (const { from, to } of moved) console.log(`Moved ${from} to ${to}`);
  for (const path of updated) console.log(`Updated ${path}`);
  for (const warning of warnings) console.error(warning);
}

export default function define(program: Command): void {
  const command = program.command("repository").description("copy a repository, rename things in it, restore a flow");
  command
    .command("copy <from> <to>")
    .description("copy the flows and settings into a folder, or into a SQLite file such as sales.samovar")
    .action(async (from: string, to: string) => {
      const { copyRepository } = await import("../../engine/app/flows/copy.ts");
      const { flows, warnings } = await copyRepository(existingRepository(from), openRepository(to));
      console.log(`Copied ${counted(flows, "flow")} to ${to}`);
      for (const warning of warnings) console.error(warning);
    });
  command
    .command("move <repository> <flow> <to>")
    .description("rename or move a flow, as in sales/load archive/load, and keep references right")
    .action(async (root: string, name: string, to: string) => {
      const { repository, path } = await flowIn(root, name);
      const ending = flowKindOf(to) ? "" : flowEnding(path);
      report(await (await renaming()).moveFlow(repository, path, plainDirectory(to).slice(1) + ending));
    });
  command
    .command("move-directory <repository> <from> <to>")
    .description("rename or move a directory of flows, and keep references right")
    .action(async (root: string, from: string, to: string) =>
      report(await (await renaming()).moveDirectory(existingRepository(root), from, to)),
    );
  command
    .command("moved <from> <to>")
    .description("give flows their runs and checkpoints back, after moving a repository or a flow's file elsewhere")
    .action(async (from: string, to: string) => {
      const { adoptMoved, adoptMovedFlow } = await renaming();
      const flows = /\.(yaml|kjb|ktr|hwf|hpl)$/i.test(to)
        ? await adoptMovedFlow(resolve(from), resolve(to))
        : await adoptMoved(resolve(from), existingRepository(to));
      console.log(
        `${counted(flows, "flow")} in ${to} now ${nounFor(flows, "continues the one that was", "continue those that were")} in ${from}`,
      );
    });
  command
    .command("rename-connection <repository> <from> <to>")
    .description("rename a connection, and its uses in every flow")
    .action(async (root: string, from: string, to: string) =>
      report(await (await renaming()).renameConnection(existingRepository(root), from, to)),
    );
  command
    .command("revisions <repository> <flow>")
    .description("list the saved states of a flow, the latest first")
    .action(async (root: string, name: string) => {
      const { repository, path } = await flowIn(root, name);
      const rows = (await repository.revisions(path)).map(({ label, savedAt, author, note = "" }) => [
        label,
        formatTime(savedAt).slice(0, -4),
        author,
        note,
      ]);
      if (rows.length > 0) printTable([["Revision", "Saved", "By", "Note"], ...rows]);
      else console.error(`${path} has no revisions: a folder has them once it is committed to git`);
    });
  command
    .command("restore <repository> <flow> <number>")
    .description("save an earlier revision of a flow in a SQLite repository as its latest")
    .action(async (root: string, name: string, number: string) => {
      const { repository, path } = await flowIn(root, name);
      if (repository.kind === "folder") throw new Error("The revisions of a folder are git's. Restore one with git");
      const stored = await repository.read(path);
      const revision = (await repository.revisions(path)).toReversed()[Number(number) - 1];
      if (!revision) throw new Error(`${path} has no revision ${number}`);
      await restore(repository, path, revision.id, stored?.version ?? null);
      console.log(`Restored revision ${number} of ${path}`);
    });
}

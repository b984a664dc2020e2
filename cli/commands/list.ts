import type { Command } from "commander";
import { isInDirectory, listFlows, plainDirectory } from "../../engine/storage/repositories/find-flow.ts";
import { existingRepository } from "../../engine/storage/repositories/open-repository.ts";
import { projectFolderOf } from "../../engine/storage/repositories/project-file.ts";
import { printTable } from "../print.ts";

interface Flags {
  repository?: string;
  dir: string;
  search?: string;
  json?: boolean;
}

export default function define(program: Command): void {
  program
    .command("list")
    .description("list the flows of a repository, or search in them")
    .argument("[repository]", "a folder or a SQLite file (default: the project that you are in)")
    .option("--repository <path>", "the same as the argument")
    .option("--dir <directory>", "only this directory and those inside it", "/")
    .option("--search <text>", "list the names and settings that hold this text")
    .option("--json", "print a JSON list")
    .action(async (given: string | undefined, flags: Flags) => {
      const repository = existingRepository(given ?? flags.repository ?? projectFolderOf(process.cwd()) ?? ".");
      const directory = plainDirectory(flags.dir);
      function print<Item extends { path: string }>(all: Item[], heads: string[], cells: (item: Item) => string[]) {
        const items = all.filter(({ path }) => isInDirectory(path, directory));
        if (flags.json) console.log(JSON.stringify(items));
        else if (items.length > 0) printTable([heads, ...items.map(cells)]);
        else console.error(`Nothing was found in ${directory} of ${repository.root}`);
      }
      if (flags.search === undefined) {
        const heads = ["Directory", "Name", "Kind"];
        return print(await listFlows(repository), heads, (flow) => [flow.directory, flow.name, flow.kind]);
      }
      const { searchFlows } = await import("../../engine/app/flows/search.ts");
      const { matches, unreadable } = await searchFlows(repository, flags.search);
      for (const path of unreadable) console.error(`${path} cannot be opened, so it was not searched`);
      print(matches, ["Flow", "Step", "Setting", "Text"], ({ path, step = "", setting, text }) => [
        path,
        step,
        setting.join("."),
        text,
      ]);
    });
}

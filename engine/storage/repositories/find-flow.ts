import { join } from "node:path";
import type { FlowKind } from "../../../shared/flow.ts";
import { fileNameOf, flowKindOf, isNativeFlow } from "../../../shared/flow-files.ts";
import { sameName } from "../../../shared/names.ts";
import { existingRepository } from "./open-repository.ts";
import type { Repository } from "./repository.ts";

interface ListedFlow {
  path: string;
  /** As in `/` and `/sales/daily`. */
  directory: string;
  /** Its file's name, less the ending. */
  name: string;
  kind: FlowKind;
}

/** The collator is made here, since every run loads this file and a process's first one takes ten milliseconds. */
export const sortedPaths = (paths: string[]) => paths.toSorted(new Intl.Collator("en", { numeric: true }).compare);

/** With either slash, and with or without the first and last. */
export const plainDirectory = (text: string) =>
  `/${text
    .split(/[\\/]/)
    .filter((part) => part !== "" && part !== ".")
    .join("/")}`;

export const isInDirectory = (path: string, directory: string) =>
  directory === "/" || `/${path}`.startsWith(`${directory}/`);

export const flowEnding = (path: string) => /(\.(transform|job)\.ya?ml|\.\w+)$/i.exec(path)![0];

function describe(path: string): ListedFlow {
  const name = fileNameOf(path).slice(0, -flowEnding(path).length);
  return { path, directory: plainDirectory(path.replace(/[^/]*$/, "")), name, kind: flowKindOf(path)! };
}

/** Every flow, in order. Work that must miss none starts here. */
export async function listFlows(repository: Repository): Promise<ListedFlow[]> {
  const { paths, partial } = await repository.list();
  if (partial) throw new Error(`${repository.root} has too many folders to search. Use one inside it`);
  return sortedPaths(paths).map(describe);
}

/**
 * The absolute path, for `loadFlow`, of a flow that is named as in Kettle: by repository, directory and name. The name may
 * have its file's ending. Letter case counts only where it tells two apart, and a Samovar file hides its Kettle original.
 */
export async function findFlow(root: string, directory: string, name: string, kind?: FlowKind): Promise<string> {
  const repository = existingRepository(root);
  const wanted = plainDirectory(`${directory}/${name}`);
  const spellings = (flow: ListedFlow) => [`/${flow.path}`, plainDirectory(`${flow.directory}/${flow.name}`)];
  const prefer = (flows: ListedFlow[], test: (flow: ListedFlow) => boolean) =>
    flows.some(test) ? flows.filter(test) : flows;
  const alike = (await listFlows(repository)).filter(
    (flow) => flow.kind === (kind ?? flow.kind) && spellings(flow).some((each) => sameName(each, wanted)),
  );
  const exact = prefer(alike, (flow) => spellings(flow).includes(wanted));
  const found = exact.filter(
    (flow) => isNativeFlow(flow.path) || !exact.some((other) => other.kind === flow.kind && isNativeFlow(other.path)),
  );
  if (found.length === 0) throw new Error(`${repository.root} has no ${kind ?? "flow"} ${wanted}`);
  if (found.length > 1)
    throw new Error(`${wanted} could be ${found.map(({ path }) => fileNameOf(path)).join(" or ")}. Name one in full`);
  return join(repository.root, found[0].path);
}

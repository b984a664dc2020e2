import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { contentMarks, marksOf } from "./content-marks.ts";
import { homeFolder } from "../../base/home.ts";
import { isStateCopied } from "../../base/shared-state.ts";
import { locate } from "../repositories/locate.ts";
import { sharedSeeds } from "../repositories/pinned-version.ts";
import { replaceFile, unlessMissing } from "../formats/stored-files.ts";
import { StoredFormat } from "../formats/stored-format.ts";

/*
 * A flow is a repository and a path in it. What the data folder keeps for a flow (runs, checkpoints, breakpoints) is kept
 * under an id, and one small file for each id says where that flow is now. So a move rewrites only that file.
 *
 * The file is named ID.PLACE.SIGN….json, so that one listing answers every lookup. PLACE is a hash of the repository and
 * path. The signs recognise a flow that another program has moved: see `signsOf`.
 */

const identityFormat = new StoredFormat<Omit<FlowIdentity, "id">>([]);

/** In place of PLACE, for a flow that is no more. Its id stays taken. */
const NOWHERE = "removed";

export interface FlowIdentity {
  id: string;
  /** The text that the id is a hash of. It never changes. For the first flow at a place, it is that flow's file. */
  seed: string;
  /** A folder or a SQLite file. */
  repository: string;
  path: string;
}

interface Listed {
  name: string;
  id: string;
  place: string;
  signs: string[];
}

const identitiesFolder = () => join(homeFolder(), "identities");

const hashOf = (text: string, length: number) => createHash("sha1").update(text).digest("hex").slice(0, length);
const placeOf = (file: string) => hashOf(file, 20);

/** The id of the first flow that was at a file. */
export const firstFlowId = (file: string) => hashOf(file, 8);

const fileOf = ({ repository, path }: FlowIdentity) => join(repository, path);

function listIdentities(): Listed[] {
  const names = existsSync(identitiesFolder()) ? readdirSync(identitiesFolder()) : [];
  return names
    .filter((name) => name.endsWith(".json"))
    .map((name) => {
      const [id, place, ...signs] = name.split(".").slice(0, -1);
      return { name, id, place, signs };
    });
}

/** Undefined for a file that has just been replaced, or that a power cut has left empty. */
function read({ name, id }: Listed): FlowIdentity | undefined {
  const file = join(identitiesFolder(), name);
  const text = unlessMissing(() => readFileSync(file, "utf8"));
  if (!text) return undefined;
  const { format, ...stored } = JSON.parse(text);
  return { ...identityFormat.upgrade(stored, format, file), id };
}

/**
 * A file or folder keeps its inode and its time of creation when it is renamed or moved on its disk, and a copy has
 * others. So these tell a flow by its own file, by its folder and name, and by its repository and path. Git and editors
 * create a file anew, so within its repository a job is also told by what it holds.
 */
function signsOf({ repository, path }: Pick<FlowIdentity, "repository" | "path">): string[] {
  const file = join(repository, path);
  const anchors = { [file]: "", [dirname(file)]: basename(file), [repository]: path };
  const onDisk = Object.entries(anchors).flatMap(([anchor, below]) => {
    if (!existsSync(anchor)) return [];
    const { ino, birthtimeNs } = statSync(anchor, { bigint: true });
    // An inode alone proves nothing, as a deleted file's is used again.
    return birthtimeNs > 0n ? [hashOf(`${ino} ${birthtimeNs} ${below}`, 16)] : [];
  });
  return [...onDisk, ...contentMarks(file).map((mark) => hashOf(`${repository}\n${mark}`, 16))];
}

/** Within a SQLite file only Samovar moves flows, so there it is the file that must have gone. */
function hasGone(identity: FlowIdentity): boolean {
  const isSqlite = statSync(identity.repository, { throwIfNoEntry: false })?.isFile();
  return !isSqlite && !existsSync(fileOf(identity));
}

function write(identity: FlowIdentity, parts: string[], listed: Listed[]): void {
  const { id, ...stored } = identity;
  const name = [id, ...parts, "json"].join(".");
  const earlier = listed.filter((each) => each.id === id).map((each) => each.name);
  if (!earlier.includes(name)) {
    mkdirSync(identitiesFolder(), { recursive: true, mode: 0o700 });
    // A flow that is not at its first place has no other way to its id, so that must outlast a power cut.
    const flush = identity.seed !== fileOf(identity);
    replaceFile(join(identitiesFolder(), name), JSON.stringify({ format: identityFormat.version, ...stored }), flush);
  }
  for (const old of earlier) if (old !== name) rmSync(join(identitiesFolder(), old), { force: true });
}

function at({ id, seed }: Pick<FlowIdentity, "id" | "seed">, file: string): FlowIdentity {
  const { root, path } = locate(file);
  return { id, seed, repository: root, path };
}

const keep = (identity: FlowIdentity, listed: Listed[]) =>
  write(identity, [placeOf(fileOf(identity)), ...signsOf(identity)], listed);

/** Two processes that meet a new flow at the same moment give it the same seed. `taken` has the ids in use. */
export function newSeed(file: string, taken: Set<string>): string {
  let seed = file;
  for (let count = 2; taken.has(firstFlowId(seed)); count++) seed = `${file}\n${count}`;
  return seed;
}

function newIdentity(file: string, listed: Listed[]): FlowIdentity {
  const seed = newSeed(file, new Set(listed.map(({ id }) => id)));
  return at({ id: firstFlowId(seed), seed }, file);
}

/** The flow that another program has moved to this file, if any. */
function movedTo(file: string, listed: Listed[]): FlowIdentity | undefined {
  const signs = signsOf(at({ id: "", seed: "" }, file));
  // The surest signs come first.
  return signs
    .flatMap((sign) => listed.filter((each) => each.signs.includes(sign)))
    .map(read)
    .find((identity) => identity && hasGone(identity));
}

/** Where one flow has moved with its folder, the others in that folder have too. */
function followNeighbours(from: string, to: string, listed: Listed[]): void {
  let source = from;
  let target = to;
  while (basename(source) === basename(target) && dirname(source) !== source) {
    source = dirname(source);
    target = dirname(target);
  }
  if (source === from) return;
  const places = new Set(listed.map(({ place }) => place));
  for (const each of listed) {
    const identity = each.place === NOWHERE ? undefined : read(each);
    if (!identity || !fileOf(identity).startsWith(source + sep) || !hasGone(identity)) continue;
    const moved = at(identity, join(target, fileOf(identity).slice(source.length)));
    const isSame = signsOf(moved).some((sign) => each.signs.includes(sign));
    if (isSame && !places.has(placeOf(fileOf(moved)))) keep(moved, listed);
  }
}

/** The identity of the flow that is, or will be, at a file. A flow that has none gets one. */
export function identifyFlow(file: string): FlowIdentity {
  // The machines of a cluster must agree, so there the project's version says who each flow is.
  if (isStateCopied()) {
    const seed = sharedSeeds().get(file) ?? file;
    return at({ id: firstFlowId(seed), seed }, file);
  }
  const listed = listIdentities();
  const here = listed.find(({ place }) => place === placeOf(file));
  const known = here ? (read(here) ?? { id: here.id, seed: file }) : undefined;
  const moved = known ? undefined : movedTo(file, listed);
  const identity = at(known ?? moved ?? newIdentity(file, listed), file);
  try {
    if (moved) followNeighbours(fileOf(moved), file, listed);
    keep(identity, listed);
  } catch {
    // The data folder cannot be written. Whatever would be kept there says so, and a run can go on without it.
  }
  return identity;
}

/** Gives the file that a flow has now, from one look at the data folder. A flow that was removed has none. */
export function flowFiles(): (id: string) => string | undefined {
  if (isStateCopied()) {
    const files = new Map([...sharedSeeds()].map(([file, seed]) => [firstFlowId(seed), file]));
    return (id) => files.get(id);
  }
  const listed = new Map(listIdentities().map((each) => [each.id, each]));
  return (id) => {
    const found = listed.get(id);
    const identity = found && found.place !== NOWHERE ? read(found) : undefined;
    return identity && fileOf(identity);
  };
}

/**
 * Gives the signs by which a cluster knows a flow at another path, the surest first: its id in this machine's data folder,
 * which Samovar's own moves keep, and what it holds.
 */
export function clusterSigns(): (file: string, text: string) => string[] {
  const ids = new Map(listIdentities().map(({ place, id }) => [place, id]));
  return (file, text) => [
    ids.get(placeOf(file)) ?? firstFlowId(file),
    ...marksOf(file, text).map((mark) => hashOf(mark, 16)),
  ];
}

/** The flow at this file is no more. The next one there starts with nothing. */
export function forgetFlow(file: string): void {
  write(identifyFlow(file), [NOWHERE], listIdentities());
}

/** The flow is at this file from now on, in place of any other that was. */
export function placeFlow(identity: FlowIdentity, file: string): void {
  const other = listIdentities().find(({ id, place }) => place === placeOf(file) && id !== identity.id);
  if (other) forgetFlow(file);
  keep(at(identity, file), listIdentities());
}

/** The file has been replaced by a new version of itself. Any flow that is known there stays recognisable. */
export function refreshFlow(file: string): void {
  if (listIdentities().some(({ place }) => place === placeOf(file))) identifyFlow(file);
}

import { createHash } from "node:crypto";
import { posix, win32 } from "node:path";

const LONGEST_NAME = 255;
/** A hidden file's name is at most this much longer than the name of the file that it serves. */
const HIDDEN_BYTES = 90;
const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|$)/i;

/** Windows and macOS ignore letter case as they are usually set up, and macOS also how an accent is encoded. */
export function nameKey(path: string, platform = process.platform): string {
  if (platform === "darwin") return path.normalize("NFC").toLowerCase();
  return platform === "win32" ? path.toLowerCase() : path;
}

/** Why no file can have this path. */
export function nameFault(path: string, platform = process.platform): string | undefined {
  const isWindows = platform === "win32";
  const { root } = (isWindows ? win32 : posix).parse(path);
  const names = path.slice(root.length).split(isWindows ? /[\\/]/ : "/");
  const lengthOf = (name: string) => (isWindows || platform === "darwin" ? name.length : Buffer.byteLength(name));
  if (names.some((name) => lengthOf(name) > LONGEST_NAME)) return "is too long for a file name";
  const longestPath = isWindows ? 32_767 : platform === "darwin" ? 1023 : 4095;
  if (Buffer.byteLength(path) + HIDDEN_BYTES > longestPath) return "is too long for a path";
  if (path.includes("\0")) return "has a character that a file's name cannot have";
  if (!isWindows) return undefined;
  if (names.some((name) => /[:*?"<>|\0-\x1f]/.test(name))) return "has a character that Windows allows in no name";
  if (names.some((name) => RESERVED_ON_WINDOWS.test(name))) return "is a name that Windows keeps for a device";
  return names.some((name) => /[. ]$/.test(name)) ? "ends in a dot or a space, which Windows drops" : undefined;
}

/** What stands for a file in the names of its drafts and its lock: its own name, if that leaves room for the rest. */
export const shortName = (name: string) =>
  Buffer.byteLength(name) + HIDDEN_BYTES <= LONGEST_NAME
    ? name
    : createHash("sha1").update(nameKey(name)).digest("hex");

export const lockName = (name: string) => `.${shortName(name)}.samovar-lock`;

/** The short name of the file that a lock is for. */
export const lockedName = (name: string) => /^\.(.+)\.samovar-lock$/s.exec(name)?.[1];

/** Who writes a draft. The token names a file that is locked for as long as the writer has drafts in the folder. */
export interface Owner {
  machine: string;
  processId: number;
  token: string;
}

export const ownerName = (token: string) => `.samovar-owner-${token}`;

export const ownerToken = (name: string) => /^\.samovar-owner-(\w+)$/.exec(name)?.[1];

export const draftName = (name: string, { machine, processId, token }: Owner, number: number) =>
  `.${shortName(name)}.samovar-${machine}-${processId}-${token}_${number}`;

/** The name of a draft while it is being appended, after `lead` other bytes, to a file of `size` bytes. */
export const appendingName = (draft: string, size: number, lead: number) => `${draft}.at-${size}-${lead}`;

const DRAFT = /^\.(.*)\.samovar-(\w{6})-(\d+)-([\da-f]+)(?:_\d+)?(?:\.at-(\d+)-(\d+))?$/s;

export function parseDraftName(name: string) {
  const [, target, machine, processId, token, size, lead] = DRAFT.exec(name) ?? [];
  if (!machine) return undefined;
  const appending = size ? { size: Number(size), lead: Number(lead) } : undefined;
  return { target, machine, processId: Number(processId), token, appending };
}

/** Whether a name is that of a draft, a lock or a file of positions. */
export const isOwnName = (name: string) =>
  name.endsWith(".samovar-state") ||
  (name.includes(".samovar-") && Boolean(parseDraftName(name) ?? lockedName(name) ?? ownerToken(name)));

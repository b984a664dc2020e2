import { createHmac } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isPasswordName, replacePasswords } from "../../../base/credentials.ts";
import { seal } from "../../../base/seal.ts";
import { openRepository } from "../../../storage/repositories/open-repository.ts";
import { saveFile } from "../../../connectors/files/write-whole.ts";
import type { Manifest, PinnedVersion } from "../../../storage/repositories/pinned-version.ts";
import { versionOf } from "../../../storage/repositories/repository.ts";
import { serverFolder } from "../../../storage/server/sqlite.ts";
import type { ServerStore } from "../../../storage/server/store.ts";

/** A name and the start of its value: in a tag, in Kettle's pair of tags, or in YAML. */
const NAMED_VALUES = [
  /<([\w.-]+)>(?!Encrypted ?<)([^<\s][^<])/g,
  /name>([\w.-]+)<\/\w+>\s*<\w*value>([^<\s][^<])/g,
  /\b([\w.-]{1,80})"?:(?:\s+\{?\s*"?default"?:)? +["']?(?!\{|description:|true|false)([^\s"']\S)/g,
  /\bname: ([\w.-]+),?\s+value: +["']?([^\s"']\S)/g,
];

/** Kettle's files hold their passwords, and so may a flow by mistake. A false alarm only keeps it out of the store. */
export function holdsPassword(content: Buffer): boolean {
  const text = content.toString();
  const isWrittenOut = ([, name, start]: RegExpMatchArray) =>
    isPasswordName(name) && !["${", "%%", "&#"].includes(start);
  return (
    NAMED_VALUES.some((named) => [...text.matchAll(named)].some(isWrittenOut)) ||
    replacePasswords(text, () => "") !== text
  );
}

/** The versions of a project's files. The store has them all, and this machine has copies of those that it has run. */
export class Versions {
  readonly #store: ServerStore;
  readonly #root: string;
  readonly #copies: string;
  /** By hash, the keys to the copies of files that hold a password. */
  readonly #keys: Record<string, string> = {};
  #latest: { version: string; pinned: Promise<PinnedVersion> } | undefined;

  constructor(store: ServerStore, root: string) {
    this.#store = store;
    this.#root = root;
    this.#copies = join(serverFolder(root), "files");
    mkdirSync(this.#copies, { recursive: true });
  }

  /** `contents` has the files that may be new, by their hashes. Gives the version. */
  async keep(manifest: Manifest, contents: Map<string, Buffer>): Promise<string> {
    const { sql, files, versions } = this.#store;
    for (const { hash, inPlace } of Object.values(manifest))
      if (inPlace && contents.has(hash)) await this.#keepSealed(hash, contents.get(hash)!);
    const version = versionOf(JSON.stringify(manifest)).slice(0, 16);
    await sql.transaction(async () => {
      for (const { hash, inPlace } of Object.values(manifest)) {
        const content = contents.get(hash);
        if (content && !inPlace) await files.insert({ hash, content });
      }
      await versions.put({ hash: version, manifest, seenAt: Date.now() }, "hash");
    });
    return version;
  }

  async manifest(version?: string): Promise<Manifest | undefined> {
    const { versions } = this.#store;
    const found = version ? versions.first("WHERE hash = ?", version) : versions.first("ORDER BY seen_at DESC");
    return (await found)?.manifest;
  }

  async content(hash: string): Promise<Buffer | undefined> {
    return (await this.#store.files.first("WHERE hash = ?", hash))?.content;
  }

  /** Whether this process can read its copy of a file that holds a password. */
  hasKey(hash: string): boolean {
    return Object.hasOwn(this.#keys, hash);
  }

  /** Makes a version ready for a run's process to read. */
  pin(version: string): Promise<PinnedVersion> {
    if (this.#latest?.version !== version) {
      this.#latest = { version, pinned: this.#copy(version) };
      // A file that is missing here may yet be deployed.
      const isWhole = ({ manifest }: PinnedVersion) =>
        Object.values(manifest).every(({ hash, inPlace }) => !inPlace || this.hasKey(hash));
      const forget = () => void (this.#latest = undefined);
      this.#latest.pinned.then((pinned) => isWhole(pinned) || forget(), forget);
    }
    return this.#latest.pinned;
  }

  /** Removes the versions that no run has, but for the latest few, and the files that only they had. */
  async removeUnused(): Promise<void> {
    const { sql, versions } = this.#store;
    const used = await sql.transaction(async () => {
      await versions.delete(`WHERE hash NOT IN (SELECT DISTINCT version FROM runs WHERE version IS NOT NULL)
        AND hash NOT IN (SELECT hash FROM versions ORDER BY seen_at DESC LIMIT 10)`);
      const kept = await versions.select();
      const hashes = new Set(kept.flatMap(({ manifest }) => Object.values(manifest).map(({ hash }) => hash)));
      for (const { hash } of await sql.all("SELECT hash FROM files"))
        if (!hashes.has(hash as string)) await this.#store.files.delete("WHERE hash = ?", hash as string);
      return hashes;
    });
    for (const hash of Object.keys(this.#keys)) if (!used.has(hash)) delete this.#keys[hash];
    for (const name of readdirSync(this.#copies))
      if (/^[\da-f]+$/.test(name) && !used.has(name)) rmSync(join(this.#copies, name), { force: true });
  }

  async #copy(version: string): Promise<PinnedVersion> {
    const manifest = await this.manifest(version);
    if (!manifest) throw new Error(`Version ${version} of the project is no longer kept`);
    for (const [path, { hash, inPlace }] of Object.entries(manifest)) {
      const copy = join(this.#copies, hash);
      if (existsSync(copy) && (!inPlace || this.hasKey(hash))) continue;
      if (inPlace) await this.#takeFromProject(path, hash);
      else await saveFile(copy, (await this.content(hash))!);
    }
    return { root: this.#root, copies: this.#copies, manifest, keys: { ...this.#keys } };
  }

  /** A file that is missing or has changed fails only the runs that read it. */
  async #takeFromProject(path: string, hash: string): Promise<void> {
    if (!existsSync(this.#root)) return;
    const stored = await openRepository(this.#root)
      .read(path)
      .catch(() => undefined);
    if (stored && versionOf(stored.bytes) === hash) await this.#keepSealed(hash, stored.bytes);
  }

  /** The key comes from the content, so processes that share this folder can read each other's copies. */
  async #keepSealed(hash: string, content: Buffer): Promise<void> {
    const key = createHmac("sha256", "key of a copy").update(content).digest();
    const copy = join(this.#copies, hash);
    if (!existsSync(copy)) await saveFile(copy, seal(key, content));
    this.#keys[hash] = key.toString("base64");
  }
}

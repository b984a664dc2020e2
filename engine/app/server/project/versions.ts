import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_FILE } from "../../../../shared/project.ts";
import { isPasswordName, replacePasswords } from "../../../base/credentials.ts";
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

/** Kettle's files hold their passwords, and so may a flow by mistake. A false alarm only costs the file its copy. */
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
  /** Settings that hold a password, by their hashes. */
  readonly #unstored = new Map<string, Buffer>();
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
    const settings = manifest[PROJECT_FILE];
    if (settings.inPlace) this.#unstored.set(settings.hash, contents.get(settings.hash)!);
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
    return this.#unstored.get(hash) ?? (await this.#store.files.first("WHERE hash = ?", hash))?.content;
  }

  /** Makes a version ready for a run's process to read. */
  pin(version: string): Promise<PinnedVersion> {
    if (this.#latest?.version !== version) {
      this.#latest = { version, pinned: this.#copy(version) };
      this.#latest.pinned.catch(() => (this.#latest = undefined));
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
    for (const name of readdirSync(this.#copies))
      if (/^[\da-f]+$/.test(name) && !used.has(name)) rmSync(join(this.#copies, name), { force: true });
  }

  async #copy(version: string): Promise<PinnedVersion> {
    const manifest = await this.manifest(version);
    if (!manifest) throw new Error(`Version ${version} of the project is no longer kept`);
    for (const { hash, inPlace } of Object.values(manifest)) {
      const copy = join(this.#copies, hash);
      if (!inPlace && !existsSync(copy)) await saveFile(copy, (await this.content(hash))!);
    }
    const settings = this.#unstored.get(manifest[PROJECT_FILE].hash)?.toString();
    return { root: this.#root, copies: this.#copies, manifest, settings };
  }
}

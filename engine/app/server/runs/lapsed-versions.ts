import type { ServerStore } from "../../../storage/server/store.ts";
import type { Versions } from "../project/versions.ts";

const NOT_BEGUN = "status = 'queued' AND held = 0 AND started_at IS NULL";

/**
 * A file that holds a password is not in the store. Once it has changed, the versions that had it can be run only by a
 * process that still has the key to its copy. The queued runs of the others get the `present` version.
 */
export async function renewLapsedVersions(store: ServerStore, versions: Versions, present: string, isLocal: boolean) {
  const queued = await store.sql.all(`SELECT DISTINCT version FROM runs WHERE ${NOT_BEGUN} AND version <> ?`, present);
  if (queued.length === 0) return;
  const hashes = new Set(Object.values((await versions.manifest(present))!).map(({ hash }) => hash));
  const isAtHand = (hash: string) => hashes.has(hash) || (isLocal && versions.hasKey(hash));
  for (const { version } of queued as { version: string }[]) {
    const entries = Object.values((await versions.manifest(version)) ?? {});
    if (entries.some(({ hash, inPlace }) => inPlace && !isAtHand(hash)))
      await store.runs.update({ version: present }, `WHERE ${NOT_BEGUN} AND version = ?`, version);
  }
}

import { useId, useState } from "react";
import { isAddress, SERVERS } from "../../../shared/addresses.ts";
import type { FolderListing, PickOptions } from "../../../shared/api/workspace.ts";
import { fileNameOf } from "../../../shared/flow-files.ts";
import { host } from "../../host.ts";
import { ask, Button, Dialog, Icon, IconButton, messageOf } from "../basics/index.ts";
import { sameName } from "../../../shared/names.ts";
import "./file-browser.css";

const MOST_SHOWN = 500;

interface FileBrowserProps {
  options: PickOptions;
  first: FolderListing;
  firstName: string;
  list?: (base: string, path: string) => Promise<FolderListing>;
  close(path?: string): void;
}

/** Names that differ only in letter case are one file on most desktops. */
async function mayReplace({ entries, missing }: FolderListing): Promise<boolean> {
  const taken = entries.find(({ name }) => sameName(name, missing.join("/")));
  if (!taken) return true;
  return (
    (await ask(`${taken.name} already exists`, "Replacing it loses what is in that file now.", ["Replace"])) !==
    undefined
  );
}

export function FileBrowser({
  options: { title, mode = "open", extensions, onlyNames },
  first,
  firstName,
  list = (base, path) => host.listFolder(base, path),
  close,
}: FileBrowserProps) {
  const [listing, setListing] = useState(first);
  const [typed, setTyped] = useState(firstName);
  const [error, setError] = useState<string>();
  const form = useId();
  const isOnServer = listing.folder === SERVERS || isAddress(listing.folder);
  /** A list of servers or buckets is no folder to choose. */
  const isAbove = listing.folder === SERVERS || listing.folder.startsWith("s3://@");
  const [busy, setBusy] = useState(false);
  function attempt(work: () => Promise<void>): void {
    setBusy(true);
    void work()
      .catch((thrown) => setError(messageOf(thrown)))
      .finally(() => setBusy(false));
  }

  const enter = (next: FolderListing) => {
    setListing(next);
    setError(undefined);
    setTyped(mode === "save" ? firstName : "");
  };
  const go = (path: string) => attempt(async () => enter(await list(listing.folder, path)));
  const submit = async () => {
    const found = await list(listing.folder, typed);
    if (found.missing.length === 0) return mode === "folder" ? close(found.folder) : enter(found);
    const file = found.entries.find(({ name }) => name === found.missing.join());
    if (mode === "save" && !onlyNames && !(await mayReplace(found))) return;
    if (mode === "open" ? file : !file || mode === "save")
      return close([found.folder, ...found.missing].join(found.separator));
    setError(file ? `${file.name} is not a folder` : `There is no file ${typed}`);
  };

  const wanted = (name: string) =>
    !extensions?.length || extensions.some((end) => name.toLowerCase().endsWith(`.${end}`));
  const filter = mode === "save" || /[\\/]/.test(typed) ? "" : fileNameOf(typed).toLowerCase();
  const entries = listing.entries.filter(
    ({ name, isFolder }) => (isFolder || (mode !== "folder" && wanted(name))) && name.toLowerCase().includes(filter),
  );
  return (
    <Dialog
      title={title ?? (mode === "folder" ? "Choose a folder" : "Choose a file")}
      width={560}
      edited={false}
      onClose={() => close()}
      footer={
        <>
          <Button onClick={() => close()}>Cancel</Button>
          <Button variant="primary" type="submit" form={form} disabled={(mode !== "folder" || isAbove) && !typed}>
            {mode === "folder" && !typed ? "Choose this folder" : "Choose"}
          </Button>
        </>
      }
    >
      <form
        id={form}
        className="question"
        onSubmit={(event) => {
          event.preventDefault();
          attempt(submit);
        }}
      >
        <input
          className="input"
          aria-label="Name or path"
          placeholder="Type a name or a path"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        {error && <p role="alert">{error}</p>}
        <div className="file-browser-place">
          <IconButton
            icon="corner-left-up"
            label="Parent folder"
            disabled={!listing.parent}
            onClick={() => go(listing.parent!)}
          />
          <span className="mono muted">{listing.folder}</span>
          {busy && isOnServer && <span className="muted">Reading…</span>}
        </div>
        <div className="file-browser-list">
          {entries.slice(0, MOST_SHOWN).map(({ name, path, isFolder }) => (
            <button
              type="button"
              key={name}
              className="list-row"
              onClick={() => (isFolder ? go(path) : mode === "save" ? setTyped(name) : close(path))}
            >
              <Icon name={isFolder ? "folder" : "file"} className="muted" />
              <span className="truncate">{name}</span>
            </button>
          ))}
          {entries.length === 0 && <p className="muted">Nothing here matches.</p>}
          {entries.length > MOST_SHOWN && <p className="muted">There are more. Type part of a name to find them.</p>}
        </div>
      </form>
    </Dialog>
  );
}

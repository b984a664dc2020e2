import type { ReactNode } from "react";
import type { Lack, Needs } from "../../../shared/api/migration.ts";
import type { PasswordStore } from "../../../shared/api/passwords.ts";
import { flowLabel } from "../../../shared/flow-files.ts";
import { counted } from "../../../shared/run-words.ts";
import { pickAbsolutePath } from "../../state/flows/pick-path.tsx";
import { Button, IconButton, toastError } from "../../controls/basics/index.ts";
import { ownValue } from "../../../shared/names.ts";
import type { Answers } from "./report-state.ts";

const MOST_LINKS = 3;

const passwordHelp: Record<PasswordStore, string> = {
  keychain: "They go to the system keychain. On a server, set environment variables of these names.",
  session:
    "There is no system keychain here, so they are held in memory until Samovar closes. To have them always, set environment variables of these names.",
};

const encodings = ["UTF-8", "windows-1252", "windows-1251", "windows-1250", "ISO-8859-1", "GBK", "Shift_JIS"];

function Lacks<Kind extends Lack>(props: {
  title: string;
  help: string;
  lacks: Kind[];
  control?(lack: Kind): ReactNode;
}) {
  if (props.lacks.length === 0) return null;
  return (
    <section aria-label={props.title}>
      <h3 className="section-title">{props.title}</h3>
      <p className="muted">{props.help}</p>
      {props.lacks.map((lack) => (
        <div key={lack.name} className="lack">
          <code>{lack.name}</code>
          <span className="muted" title={lack.files.slice(0, 20).map(flowLabel).join("\n")}>
            {counted(lack.files.length, "file")}
          </span>
          <span className="lack-answer">{props.control?.(lack)}</span>
        </div>
      ))}
    </section>
  );
}

export function KettleFolder({ folder, onChange }: { folder: string; onChange(folder: string): void }) {
  const browse = () =>
    pickAbsolutePath({ title: "The folder of your Kettle", mode: "folder" }).then(
      (picked) => picked && onChange(picked),
      toastError,
    );
  return (
    <section aria-label="Your Kettle">
      <h3 className="section-title">Your Kettle</h3>
      <p className="muted">It runs the steps that could not be carried over. Versions 3.2 to 9 will do.</p>
      <div className="lack">
        <span>Its folder</span>
        <span />
        <span className="lack-answer">
          <input
            className="input"
            aria-label="Kettle's folder"
            placeholder="The one that holds pan.sh"
            value={folder}
            onChange={({ target }) => onChange(target.value)}
          />
          <IconButton icon="folder-open" label="Choose Kettle's folder" onClick={() => void browse()} />
        </span>
      </div>
    </section>
  );
}

export function NeedsForm({
  needs,
  answers,
  store,
  encoding,
  onChange,
  onOpen,
}: {
  needs: Needs;
  answers: Answers;
  store: PasswordStore;
  /** The project's, as it is saved. */
  encoding?: string;
  onChange(answers: Answers): void;
  onOpen(file: string): void;
}) {
  type Group = Exclude<keyof Answers, "encoding" | "kettle">;
  const answer = (group: Group, name: string, value: string) =>
    onChange({ ...answers, [group]: { ...answers[group], [name]: value } });
  const box = (group: Group, name: string, placeholder?: string) => (
    <input
      className="input"
      type={group === "passwords" ? "password" : "text"}
      autoComplete="off"
      aria-label={name}
      placeholder={placeholder}
      value={ownValue(answers[group], name) ?? ""}
      onChange={({ target }) => answer(group, name, target.value)}
    />
  );
  const browse = (name: string) =>
    pickAbsolutePath({ title: `The folder that stands for ${name}`, mode: "folder" }).then(
      (folder) => folder && answer("folders", name, folder),
      toastError,
    );
  const links = ({ files }: Lack) => (
    <span>
      {files.slice(0, MOST_LINKS).map((file) => (
        <button key={file} type="button" className="step-link" title={file} onClick={() => onOpen(file)}>
          {flowLabel(file)}
        </button>
      ))}
      {files.length > MOST_LINKS && <span className="muted">and {files.length - MOST_LINKS} more</span>}
    </span>
  );
  return (
    <>
      <Lacks
        title="Folders on other machines"
        help="Say once which folder stands for each here."
        lacks={needs.folders}
        control={({ name, suggestion }) => (
          <>
            {box("folders", name, suggestion && `Its files are in ${suggestion}`)}
            {suggestion && !ownValue(answers.folders, name) && (
              <Button title={suggestion} onClick={() => answer("folders", name, suggestion)}>
                Use it
              </Button>
            )}
            <IconButton icon="folder-open" label={`Choose the folder for ${name}`} onClick={() => void browse(name)} />
          </>
        )}
      />
      <Lacks
        title="Missing flows"
        help="These are run by other flows, and are not there."
        lacks={needs.flows}
        control={links}
      />
      <Lacks
        title="Missing data files"
        help="These are read, and are neither there nor written by a flow."
        lacks={needs.dataFiles}
        control={links}
      />
      <Lacks
        title="Variables with no value"
        help="They are saved with the project. Leave out those that each run is given."
        lacks={needs.variables}
        control={({ name }) => box("variables", name)}
      />
      <Lacks
        title="Passwords"
        help={passwordHelp[store]}
        lacks={[...needs.passwords, ...needs.keptPasswords]}
        control={(lack) =>
          box(
            "passwords",
            lack.name,
            needs.passwords.includes(lack) ? "None is kept yet" : "One is kept. Type another to change it",
          )
        }
      />
      <Lacks
        title="Connections that no file defines"
        help="Add each under Connections, by this name."
        lacks={needs.connections}
        control={links}
      />
      <section aria-label="Encoding">
        <h3 className="section-title">Encoding</h3>
        <label className="lack">
          <span>For steps that name none</span>
          <span />
          <input
            className="input"
            list="encodings"
            placeholder="UTF-8. Kettle used that of its machine"
            value={answers.encoding ?? encoding ?? ""}
            onChange={({ target }) => onChange({ ...answers, encoding: target.value })}
          />
        </label>
        <datalist id="encodings">
          {encodings.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </datalist>
      </section>
    </>
  );
}

import { useState } from "react";
import type { Connection } from "../../../shared/connection.ts";
import { usualType } from "../../../shared/connection.ts";
import type { Flow, Settings } from "../../../shared/flow.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { activeDocument, editFlow, useActiveDocument, useProject, useTrusted } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { saveProjectEdits } from "../../state/project/project-settings.ts";
import { useConnectionTypes } from "../../state/project/connection-types.ts";
import { applies, propertiesOf } from "../../forms/model/schema.ts";
import { SchemaForm } from "../../forms/schema-form.tsx";
import { renameConnection } from "../repository/renaming.ts";
import { ask, Button, Dialog } from "../../controls/basics/index.ts";
import { PasswordBox, typedVariable } from "./password-box.tsx";
import { TrustNeeded, useAttempt } from "./use-attempt.tsx";
import { demandNumbers } from "../../forms/model/numbers.ts";
import { ownValue } from "../../../shared/names.ts";

interface EditorProps {
  /** Of a connection that exists, or for a new one. */
  name?: string;
  /** A new connection starts as the first type of this family. */
  family?: string;
  onSaved?(name: string): void;
  onClose(): void;
}

export function ConnectionEditor({ name: given = "", family, onSaved, onClose }: EditorProps) {
  const types = useConnectionTypes();
  const own = useActiveDocument()?.flow.connections ?? {};
  const all = { ...useProject()?.settings.connections, ...own };
  const trusted = useTrusted();
  const [opened] = useState(ownValue(all, given));
  const exists = opened !== undefined;
  const [typedName, setName] = useState(given);
  const [edited, setValues] = useState<Settings>(exists ? { ...all[given] } : {});
  const [password, setPassword] = useState("");
  const { attempt, outcome, busy } = useAttempt();

  const name = typedName.trim();
  const values: Settings = { type: (types.find((each) => each.family === family) ?? types[0])?.type, ...edited };
  values.type = usualType(values.type);
  const known = types.find(({ type }) => type === values.type);
  // A type that is a variable, or whose plugin is missing, can only be changed. Its settings are kept as they are.
  const schema = known?.schema ?? { properties: { type: types[0]?.schema.properties?.type ?? {} } };
  const used = propertiesOf(schema).filter((property) => applies(property, schema, values) && property.key in values);
  const kept = known ? Object.fromEntries(used.map(({ key }) => [key, values[key]])) : values;
  const secret = propertiesOf(schema).find((each) => each.key === "password" && applies(each, schema, values));
  const hasPassword = secret !== undefined;
  const secretLabel = schema.properties?.password?.title?.replace(/ variable$/, "") ?? "Password";
  const variable = hasPassword ? typedVariable(password) : undefined;
  const typedPassword = (hasPassword && !variable && password) || undefined;
  const connection = (variable ? { ...kept, password: variable } : kept) as unknown as Connection;
  const draft = { name: name || "new", connection };
  const earlier = exists && Object.hasOwn(all, given) ? { name: given, connection: all[given] } : undefined;

  /** Gives whether it was stored. */
  async function store(replacement: Record<string, Connection>, uses: Partial<Flow> = {}): Promise<boolean> {
    if (Object.hasOwn(own, given)) {
      const { [given]: _, ...others } = own;
      const connections = { ...(Object.hasOwn(replacement, given) ? own : others), ...replacement };
      editFlow((flow) => Object.assign(flow, uses, { connections }));
    } else {
      // A renaming has been saved by now, so the edits start from the old settings under the new name.
      const [savedAs = given] = Object.keys(replacement);
      const before = opened ? { [savedAs]: opened } : {};
      if (!(await saveProjectEdits({ connections: before }, { connections: replacement }))) return false;
    }
    onClose();
    return true;
  }
  async function save() {
    demandNumbers(schema, kept);
    if (name !== given && Object.hasOwn(all, name)) throw new Error(`There is already a connection "${name}"`);
    if (typedPassword) await host.keepPassword(currentDraft(), draft, typedPassword, earlier);
    // Settings whose variables have no values yet can be saved all the same, and have no password to carry over.
    else if (hasPassword && earlier) await host.keepPassword(currentDraft(), draft, undefined, earlier).catch(() => {});
    const isRenamed = exists && name !== given;
    const isOwn = Object.hasOwn(own, given);
    if (isRenamed && !isOwn) await renameConnection(given, name);
    const uses = isRenamed && isOwn ? await host.renameConnectionUses(activeDocument()!.flow, given, name) : {};
    if (await store({ [name]: connection }, uses)) onSaved?.(name);
  }
  async function remove() {
    if (await ask(`Remove ${given}?`, "Steps that use it will need another connection.", ["Remove"])) await store({});
  }
  const test = async () => `Connected to ${await host.testConnection(currentDraft(), draft, typedPassword, earlier)}`;

  const footer = (
    <>
      <span className="footer-start">
        <Button icon="plug" disabled={busy || !trusted} onClick={() => attempt("Connecting…", test)}>
          Test
        </Button>
        {exists && (
          <Button variant="danger" onClick={() => attempt("Removing…", remove)}>
            Remove
          </Button>
        )}
      </span>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" disabled={!name} onClick={() => attempt("Saving…", save)}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog title={exists ? `Connection ${given}` : "New connection"} width={480} footer={footer} onClose={onClose}>
      <div className="form">
        <label className="setting">
          <span className="form-label">Name</span>
          <input
            className="input"
            placeholder="warehouse"
            value={typedName}
            onChange={({ target }) => setName(target.value)}
          />
        </label>
        {exists && name !== given && <p className="form-note">Steps that use "{given}" will get the new name.</p>}
        <SchemaForm schema={schema} value={values} onChange={setValues}>
          {hasPassword && (
            <PasswordBox label={secretLabel} edited={draft} earlier={earlier} value={password} onChange={setPassword} />
          )}
        </SchemaForm>
      </div>
      <TrustNeeded />
      {outcome}
    </Dialog>
  );
}

import { useActiveTab } from "../../state/flows/tabs.ts";
import { useProject } from "../../state/flows/store.ts";
import { openDialog } from "../../state/window/open-dialog.ts";
import { Icon, IconButton } from "../../controls/basics/index.ts";
import { useConnectionType } from "../../state/project/connection-types.ts";
import { ownValue } from "../../../shared/names.ts";
import "./connections.css";

export function ConnectionList() {
  const project = useProject();
  const typeOf = useConnectionType();
  const own = useActiveTab((tab) => tab?.document?.flow.connections);
  const connections = Object.entries({ ...project?.settings.connections, ...own });
  const isDatabase = (type: string) => (typeOf(type)?.family ?? "database") === "database";
  if (!project) return null;
  return (
    <section className="pane-list" aria-label="Connections">
      <div>
        <h2 className="section-title">Connections</h2>
        <IconButton icon="plus" label="Add a connection" onClick={() => openDialog({ kind: "connection" })} />
      </div>
      {connections.map(([name, { type }]) => (
        <div key={name}>
          <button
            type="button"
            className="list-row"
            aria-label={`${isDatabase(type) ? "Explore" : "Open"} ${name}`}
            onClick={() =>
              openDialog(isDatabase(type) ? { kind: "explorer", connection: name } : { kind: "connection", name })
            }
          >
            <Icon name={typeOf(type)?.icon ?? "database"} />
            <span className="truncate">{name}</span>
            <small className="muted truncate">
              {ownValue(own, name) ? "this flow" : (typeOf(type)?.label ?? type)}
            </small>
          </button>
          <IconButton
            icon="pencil"
            label={`Edit the connection ${name}`}
            onClick={() => openDialog({ kind: "connection", name })}
          />
        </div>
      ))}
      {connections.length === 0 && <p className="muted">Add one to read and write tables.</p>}
    </section>
  );
}

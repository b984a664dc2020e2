import "./project.css";
import { useEffect, useState } from "react";
import type { Welcome as Lists } from "../../../shared/api/workspace.ts";
import { fileNameOf } from "../../../shared/flow-files.ts";
import { allCommands, runCommand } from "../../controls/commands/registry.ts";
import { host } from "../../host.ts";
import { Button, Icon, toastError } from "../../controls/basics/index.ts";
import { openPath } from "../../state/flows/project-actions.ts";

function Link({ icon, name, detail, path }: { icon: string; name: string; detail?: string; path: string }) {
  return (
    <button className="list-row" title={detail} onClick={() => void openPath(path).catch(toastError)}>
      <Icon name={icon} size={16} />
      <span>
        <strong className="truncate">{name}</strong>
        <span className="truncate muted">{detail}</span>
      </span>
    </button>
  );
}

export function Welcome() {
  const [lists, setLists] = useState<Lists>();
  useEffect(() => void host.welcome().then(setLists, toastError), []);
  const starts = (wanted: string) => allCommands().filter(({ menu, section }) => menu === "File" && section === wanted);
  return (
    <section className="welcome" aria-label="Welcome">
      <h1>
        <span className="logo" /> Welcome to Samovar
      </h1>
      <p className="muted">
        Drop a data file here to start a transformation from it. Kettle and Hop files open as they are.
      </p>
      <div className="welcome-starts">
        {["new", "open"].map((section, row) => (
          <div key={section}>
            {starts(section).map(({ id, title }, index) => (
              <Button key={id} variant={row + index === 0 ? "primary" : "plain"} onClick={() => runCommand(id)}>
                {title}
              </Button>
            ))}
          </div>
        ))}
      </div>
      <div className="welcome-lists">
        <nav aria-label="Recent projects">
          <h2 className="section-title">Recent projects</h2>
          {lists?.recent.map((folder) => (
            <Link key={folder} icon="folder" name={fileNameOf(folder)} detail={folder} path={folder} />
          ))}
          {lists?.recent.length === 0 && <p className="muted">Projects that you open appear here.</p>}
        </nav>
        <nav aria-label="Examples">
          <h2 className="section-title">Examples</h2>
          {lists?.examples.map(({ file, name, description }) => (
            <Link key={file} icon="workflow" name={name} detail={description} path={file} />
          ))}
        </nav>
      </div>
    </section>
  );
}

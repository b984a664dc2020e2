import "./repository.css";
import { Command } from "cmdk";
import { useMemo, useState } from "react";
import type { Match } from "../../../shared/api/repositories.ts";
import { counted } from "../../../shared/run-words.ts";
import { host } from "../../host.ts";
import { revealInProject } from "../../state/design/reveal.ts";
import { FlowIcon } from "../../controls/basics/flow-icon.tsx";
import { currentProject } from "../../state/project/project.ts";
import { Dialog } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { useAnswer } from "../../controls/basics/use-answer.ts";

const PAUSE_MILLISECONDS = 200;

function Marked({ text, wanted }: { text: string; wanted: string }) {
  const start = text.toLowerCase().indexOf(wanted.toLowerCase());
  if (start < 0) return text;
  return (
    <>
      {text.slice(0, start)}
      <mark>{text.slice(start, start + wanted.length)}</mark>
      {text.slice(start + wanted.length)}
    </>
  );
}

function SearchDialog({ root, close }: { root: string; close(match?: Match): void }) {
  const [text, setText] = useState("");
  const wanted = text.trim();
  const search = useMemo(() => (wanted ? () => host.searchFlows(root, wanted) : undefined), [root, wanted]);
  const { answer, error, pending } = useAnswer(search, PAUSE_MILLISECONDS);
  const { matches = [], unreadable = [], more } = answer ?? {};
  const paths = [...new Set(matches.map(({ path }) => path))];
  const found = `${more ? "The first " : ""}${counted(matches.length, "place")} in ${counted(paths.length, "flow")}`;
  const idle = "Looks through the saved flows: names, notes, parameters, settings, SQL and scripts.";
  return (
    <Dialog title="Search in flows" width={720} onClose={() => close()}>
      <Command className="flow-search" label="Text to find" shouldFilter={false} loop>
        <Command.Input
          className="input"
          placeholder="A field, table, file or any text"
          value={text}
          onValueChange={setText}
        />
        <p className="muted" aria-live="polite">
          {pending ? "Searching…" : (error ?? (answer ? found : idle))}
          {unreadable.length > 0 && `. These cannot be opened: ${unreadable.join(", ")}`}
        </p>
        <Command.List label="Places">
          {paths.map((path) => (
            <Command.Group key={path} heading={path}>
              {matches.map(
                (match, index) =>
                  match.path === path && (
                    <Command.Item key={index} value={String(index)} className="menu-item" onSelect={() => close(match)}>
                      <FlowIcon kind={match.kind} />
                      <span className="truncate">{match.step ?? "The flow"}</span>
                      <span className="truncate muted">{match.setting[0]}</span>
                      <code className="truncate">
                        <Marked text={match.text} wanted={wanted} />
                      </code>
                    </Command.Item>
                  ),
              )}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
    </Dialog>
  );
}

export async function searchInFlows(): Promise<void> {
  const match = await showOverlay<Match>((close) => <SearchDialog root={currentProject()!.folder} close={close} />);
  if (match) await revealInProject(match.path, match.step, match.setting);
}

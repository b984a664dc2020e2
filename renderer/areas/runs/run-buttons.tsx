import { runCommand } from "../../controls/commands/registry.ts";
import { useActiveDocument } from "../../state/flows/store.ts";
import { Button, IconButton } from "../../controls/basics/index.ts";
import { useLiveRun, useStarting } from "../../state/runs/store.ts";

export function RunButtons() {
  const document = useActiveDocument();
  const run = useLiveRun();
  const starting = useStarting();
  if (!run) {
    return (
      <>
        <IconButton
          icon="sliders-horizontal"
          label="Start with options…"
          disabled={!document || starting}
          onClick={() => runCommand("run.options")}
        />
        {document?.flow.kind !== "job" && (
          <Button icon="bug" disabled={!document || starting} onClick={() => runCommand("debug.start")}>
            Debug
          </Button>
        )}
        <Button variant="primary" icon="play" disabled={!document || starting} onClick={() => runCommand("run.start")}>
          Run
        </Button>
      </>
    );
  }
  const paused = run.state === "paused";
  return (
    <>
      <Button
        disabled={run.debug?.pause !== undefined}
        icon={paused ? "play" : "pause"}
        onClick={() => runCommand(paused ? "run.resume" : "run.pause")}
      >
        {paused ? "Resume" : "Pause"}
      </Button>
      <Button variant="danger" icon="square" onClick={(event) => event.detail < 2 && runCommand("run.stop")}>
        Stop
      </Button>
    </>
  );
}

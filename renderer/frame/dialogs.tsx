import { Fragment } from "react";
import { ConnectionEditor } from "../areas/connections/connection-editor.tsx";
import { Explorer } from "../areas/connections/explorer.tsx";
import { SqlDialog } from "../areas/connections/sql-dialog.tsx";
import { EnvironmentsDialog } from "../areas/environments/environments-dialog.tsx";
import type { DialogRequest } from "../state/window/open-dialog.ts";
import { closeDialog, useOpenDialogs } from "../state/window/open-dialog.ts";
import { RunDialog } from "../areas/runs/run-dialog.tsx";

function dialogFor(request: DialogRequest) {
  const onClose = () => closeDialog(request);
  if (request.kind === "connection") return <ConnectionEditor {...request} onClose={onClose} />;
  if (request.kind === "explorer") return <Explorer {...request} onClose={onClose} />;
  if (request.kind === "sql") return <SqlDialog {...request} onClose={onClose} />;
  return request.kind === "run" ? <RunDialog onClose={onClose} /> : <EnvironmentsDialog onClose={onClose} />;
}

export function RequestedDialogs() {
  return useOpenDialogs(({ open }) => open).map((request) => (
    <Fragment key={request.kind}>{dialogFor(request)}</Fragment>
  ));
}

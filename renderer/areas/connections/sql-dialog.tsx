import { useState } from "react";
import type { SqlStatement } from "../../../shared/api/design.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { host } from "../../host.ts";
import { CodeEditor } from "../../controls/editor/code-editor.tsx";
import { Button, Dialog, toast, toastError } from "../../controls/basics/index.ts";
import { TrustNeeded, useAttempt } from "./use-attempt.tsx";
import { useDatabaseType } from "../../state/project/database-types.ts";

export function SqlDialog({
  statement,
  message,
  onClose,
}: {
  statement: SqlStatement;
  message?: string;
  onClose(): void;
}) {
  const { connection } = statement;
  const [text, setText] = useState(statement.text);
  const typeOf = useDatabaseType();
  const dialect = typeOf(useAnalysis()?.connections[connection]?.type)?.highlighting;
  const { attempt, outcome, busy } = useAttempt();
  async function run() {
    await host.runSql(currentDraft(), { connection, text });
    toast(`The SQL was run on ${connection}`);
    onClose();
  }
  const footer = (
    <>
      <Button className="footer-start" onClick={() => void navigator.clipboard.writeText(text).catch(toastError)}>
        Copy
      </Button>
      <Button onClick={onClose}>Close</Button>
      <Button variant="primary" disabled={busy} onClick={() => attempt("Running…", run)}>
        Execute
      </Button>
    </>
  );
  return (
    <Dialog title={`SQL for ${connection}`} width={720} footer={footer} onClose={onClose}>
      <div className="form">
        <p className="muted">{message ?? "Nothing has been run yet. You can change the SQL first."}</p>
        <CodeEditor label="SQL" language="sql" dialect={dialect} value={text} onChange={setText} numbered />
      </div>
      <TrustNeeded />
      {outcome}
    </Dialog>
  );
}

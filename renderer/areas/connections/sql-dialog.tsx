import { useState } from "react";
import type { ScriptOutcome, SqlStatement, StatementFate } from "../../../shared/api/design.ts";
import { useAnalysis } from "../../state/design/analysis.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { host } from "../../host.ts";
import { CodeEditor } from "../../controls/editor/code-editor.tsx";
import { Button, Dialog, toast, toastError } from "../../controls/basics/index.ts";
import { TrustNeeded, useAttempt } from "./use-attempt.tsx";
import { useConnectionType } from "../../state/project/connection-types.ts";
import { counted } from "../../../shared/run-words.ts";

type Statements = ScriptOutcome["statements"];

const fates: Record<StatementFate, string> = {
  done: "Done",
  "rolled-back": "Rolled back",
  failed: "Failed",
  "not-run": "Not run",
};

function Fates({ statements, label }: { statements: Statements; label: string }) {
  return (
    <ol className="statement-fates" aria-label={label} tabIndex={0}>
      {statements.map(({ text, fate }, index) => (
        <li key={index} data-fate={fate}>
          <b>{fates[fate]}</b> <code className="truncate">{text}</code>
        </li>
      ))}
    </ol>
  );
}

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
  const typeOf = useConnectionType();
  const dialect = typeOf(useAnalysis()?.connections[connection]?.type)?.highlighting;
  const { attempt, outcome, busy } = useAttempt();
  const [tries, setTries] = useState<Statements[]>([]);
  const done = tries.flat().filter(({ fate }) => fate === "done").length;
  const untouched = outcome
    ? "You can change the SQL and execute it again."
    : (message ?? "Nothing has been run yet. You can change the SQL first.");
  const halfRun = `${counted(done, "statement")} took effect. Execute starts at the top again, so first remove what must not run twice.`;
  async function run() {
    const { statements, failure } = await host.runSql(currentDraft(), { connection, text });
    if (failure !== undefined) {
      setTries([...tries, statements]);
      throw new Error(failure);
    }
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
    <Dialog
      title={`SQL for ${connection}`}
      width={720}
      edited={busy || text !== statement.text}
      footer={footer}
      onClose={onClose}
    >
      <div className="form">
        <p className="muted">{busy ? "The SQL is running." : done > 0 ? halfRun : untouched}</p>
        <CodeEditor label="SQL" language="sql" dialect={dialect} value={text} onChange={setText} numbered />
        {tries.map((statements, index) => (
          <Fates key={index} statements={statements} label={`Attempt ${index + 1}`} />
        ))}
      </div>
      <TrustNeeded />
      {outcome}
    </Dialog>
  );
}

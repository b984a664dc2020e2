import { useCallback, useEffect, useRef, useState } from "react";
import type { TreeReport } from "../../../shared/api/migration.ts";
import { findingsOf, summaryOf } from "../../../shared/api/migration.ts";
import { refreshDesign } from "../../state/design/analysis.ts";
import { openFlow } from "../../state/flows/opening.ts";
import { currentProject, selectStep, useProject } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { changeProject } from "../../state/project/project-settings.ts";
import { Button, Dialog, Icon, IconButton, messageOf, toastError } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { Findings } from "./findings.tsx";
import { KettleFolder, NeedsForm } from "./needs-form.tsx";
import type { Answers } from "./report-state.ts";
import { noAnswers, setAnswers, useReportState } from "./report-state.ts";

const filled = (values: Record<string, string>) => Object.entries(values).filter(([, value]) => value !== "");

async function save({ folders, variables, passwords, encoding, kettle }: Answers): Promise<void> {
  const { file, folder } = currentProject()!;
  const paths = await Promise.all(
    filled(folders).map(async ([prefix, path]) => [prefix, await host.pathForFlow(file, path)]),
  );
  await changeProject((settings) => ({
    paths: { ...settings.paths, ...Object.fromEntries(paths) },
    variables: { ...settings.variables, ...Object.fromEntries(filled(variables)) },
    encoding: encoding ?? settings.encoding,
    kettle: (kettle ?? settings.kettle) || undefined,
  }));
  for (const [name, value] of filled(passwords)) await host.keepPasswordVariable(folder, name, value);
  refreshDesign();
}

function ReportDialog({ given, close }: { given?: TreeReport; close(): void }) {
  const { folder = "", settings } = useProject() ?? {};
  const survey = useCallback(async () => {
    const [report, store] = await Promise.all([given ?? host.surveyProject(folder), host.passwordStore()]);
    return { report, store };
  }, [given, folder]);
  const { answer, error } = useAnswer(survey);
  const [refusal, setRefusal] = useState<string>();
  const answers = useReportState((state) => state.answers[folder] ?? noAnswers);
  const body = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const { left } = useReportState.getState();
    if (!answer || left?.folder !== folder) return;
    body.current?.parentElement?.scrollTo({ top: left.scrollTop });
    useReportState.setState({ left: undefined });
  }, [answer, folder]);

  function open(file: string, step?: string): void {
    useReportState.setState({ left: { folder, scrollTop: body.current?.parentElement?.scrollTop ?? 0 } });
    close();
    openFlow(file).then(() => step && selectStep(step), toastError);
  }
  async function saveAndClose(): Promise<void> {
    await save(answers);
    setAnswers(folder, noAnswers);
    close();
  }
  const footer = (
    <>
      <Button onClick={close}>Close</Button>
      <Button
        variant="primary"
        disabled={!answer || !folder}
        onClick={() => void saveAndClose().catch((cause) => setRefusal(messageOf(cause)))}
      >
        Save
      </Button>
    </>
  );
  return (
    <Dialog title="Import report" width={760} edited={false} onClose={close} footer={footer}>
      <div className="migration" ref={body}>
        {(error ?? refusal) && <p role="alert">{error ?? refusal}</p>}
        {!answer && !error && <p className="muted">Reading the project's files…</p>}
        {answer && (
          <>
            {answer.report.files.length > 0 && <b>{summaryOf(answer.report)}</b>}
            {answer.report.files.some((file) => findingsOf(file, "inKettle").length > 0) && (
              <KettleFolder
                folder={answers.kettle ?? settings?.kettle ?? ""}
                onChange={(kettle) => setAnswers(folder, { ...answers, kettle })}
              />
            )}
            <NeedsForm
              needs={answer.report.needs}
              store={answer.store}
              encoding={settings?.encoding}
              answers={answers}
              onChange={(changed) => setAnswers(folder, changed)}
              onOpen={open}
            />
            <Findings files={answer.report.files} onOpen={open} />
          </>
        )}
      </div>
    </Dialog>
  );
}

/** The report of an import that has just ended, or else of the open project as it stands. */
export const showReport = (report?: TreeReport) =>
  showOverlay((close) => <ReportDialog given={report} close={() => close()} />);

/** Under a flow that a link of the report has led to. */
export function WayBack() {
  const folder = useProject()?.folder;
  const isLeft = useReportState(({ left }) => left !== undefined && left.folder === folder);
  const hasAnswers = useReportState(({ answers }) => (answers[folder ?? ""] ?? noAnswers) !== noAnswers);
  if (!isLeft) return null;
  return (
    <section className="banner import-notice" aria-label="Way back to the import report">
      <Icon name="clipboard-list" />
      <p>
        {hasAnswers ? "Your answers in the import report are not saved yet." : "You came here from the import report."}
      </p>
      <Button onClick={() => void showReport()}>Back to the report</Button>
      <IconButton icon="x" label="Hide this" onClick={() => useReportState.setState({ left: undefined })} />
    </section>
  );
}

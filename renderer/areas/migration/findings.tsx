import type { FileReport, FindingKind } from "../../../shared/api/migration.ts";
import { ranked } from "../../../shared/api/migration.ts";
import { fileNameOf, flowLabel } from "../../../shared/flow-files.ts";
import { counted } from "../../../shared/run-words.ts";
import { Badge } from "../../controls/basics/index.ts";
import { setUnfolded, useReportState } from "./report-state.ts";

const MOST_PLACES = 50;

const headings: Record<FindingKind, string> = {
  unsupported: "Not carried over",
  inKettle: "Runs in your own Kettle",
  differences: "Where Samovar differs",
};

interface Props {
  files: FileReport[];
  onOpen(file: string, step: string): void;
}

function Ranked({ files, kind, onOpen }: Props & { kind: FindingKind }) {
  const unfolded = useReportState((state) => state.unfolded);
  const findings = ranked(files, kind);
  if (findings.length === 0) return null;
  return (
    <section aria-label={headings[kind]}>
      <h3 className="section-title">{headings[kind]}</h3>
      {kind === "inKettle" && <p className="muted">What these steps change does not roll back when a run fails.</p>}
      {findings.map(({ type, reason, places, files: count }) => (
        <details
          key={type + reason}
          className="finding"
          open={unfolded[type + reason] ?? files.length === 1}
          onToggle={({ currentTarget }) => setUnfolded(type + reason, currentTarget.open)}
        >
          <summary>
            {files.length > 1 && (
              <Badge tone={kind === "unsupported" ? "danger" : "neutral"}>{counted(count, "file")}</Badge>
            )}
            <span>
              <b>{type}</b> {reason}
            </span>
          </summary>
          {places
            .filter(({ step }) => step || files.length > 1)
            .slice(0, MOST_PLACES)
            .map(({ file, step }, index) => (
              <button key={index} type="button" className="step-link" title={file} onClick={() => onOpen(file, step)}>
                {[files.length > 1 && flowLabel(file), step].filter(Boolean).join(": ")}
              </button>
            ))}
          {places.length > MOST_PLACES && <span className="muted">and {places.length - MOST_PLACES} more</span>}
        </details>
      ))}
    </section>
  );
}

/** What failed, what became a placeholder and what differs, with what concerns the most files first. */
export function Findings(props: Props) {
  const failed = props.files.filter(({ error }) => error);
  return (
    <>
      {failed.length > 0 && (
        <section aria-label="Failed">
          <h3 className="section-title">Failed</h3>
          {failed.map(({ file, error }, index) => (
            <p key={index} className="finding" title={file}>
              {error!.startsWith(fileNameOf(file)) ? error : `${fileNameOf(file)}: ${error}`}
            </p>
          ))}
        </section>
      )}
      <Ranked {...props} kind="unsupported" />
      <Ranked {...props} kind="inKettle" />
      <Ranked {...props} kind="differences" />
    </>
  );
}

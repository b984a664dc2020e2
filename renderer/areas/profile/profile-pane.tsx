import { useCallback } from "react";
import type { GridField, PreviewTable } from "../../../shared/api/preview.ts";
import type { ColumnProfile, Share } from "../../../shared/api/profile.ts";
import { IconButton, Select } from "../../controls/basics/index.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { host } from "../../host.ts";
import { Coverage, useCoverage } from "./coverage.tsx";
import { startScan, useScan } from "./scans.ts";
import { countText, Histogram, percentText, ShareList, visible } from "./shares.tsx";
import type { Picked } from "./store.ts";
import { openProfile, toggleProfile, useProfile } from "./store.ts";

const request = { kind: "profile" } as const;

interface DetailsProps {
  profile: ColumnProfile;
  field: GridField;
  isPicked(share: Share): boolean;
  onPick(share: Share): void;
}

function Facts({ profile, field, isPicked, onPick }: DetailsProps) {
  const { rows, nulls, empty, distinct, estimated, range, quartiles } = profile;
  const about = estimated ? "≈ " : "";
  const linked = (share: Share) => {
    if (share.rows === 0) return "0";
    return (
      <button type="button" className="step-link" aria-pressed={isPicked(share)} onClick={() => onPick(share)}>
        {`${countText(share.rows)} (${percentText(share.rows, rows)})`}
      </button>
    );
  };
  const facts = {
    Nulls: linked({ label: "null", rows: nulls, test: { equals: null } }),
    Empty: field.type === "text" && linked({ label: "", rows: empty, test: { equals: "" } }),
    Distinct: countText(distinct, estimated),
    Least: range && visible(range[0]),
    Most: range && visible(range[1]),
    "1st quartile": quartiles && about + quartiles[0],
    Median: quartiles && about + quartiles[1],
    "3rd quartile": quartiles && about + quartiles[2],
  };
  return (
    <dl className="profile-facts">
      {Object.entries(facts)
        .filter(([, fact]) => fact)
        .map(([name, fact]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{fact}</dd>
          </div>
        ))}
    </dl>
  );
}

function Details(props: DetailsProps) {
  const { profile, field, ...picking } = props;
  const { rows, nulls, distinct, estimated, histogram, commonest, patterns, outliers } = profile;
  const isUnique = !estimated && distinct === rows - nulls && distinct > commonest.length;
  const list = (title: string, shares: Share[], otherwise?: string) =>
    (shares.length > 0 || otherwise) && (
      <section>
        <h3>{title}</h3>
        {shares.length > 0 ? (
          <ShareList title={title} shares={shares} rows={rows} {...picking} />
        ) : (
          <p className="muted">{otherwise}</p>
        )}
      </section>
    );
  return (
    <>
      {histogram.length > 0 && (
        <div>
          <Histogram title="Histogram" shares={histogram} rows={rows} {...picking} />
        </div>
      )}
      <Facts {...props} />
      {rows > nulls && (
        <>
          {field.type !== "text" && list("Outliers", outliers, histogram.length > 0 ? "None." : undefined)}
          {isUnique
            ? list("Commonest values", [], "No value occurs twice.")
            : list("Commonest values", commonest, "No value stands out.")}
          {list("Patterns", patterns)}
          {field.type === "text" && list("Rare patterns", outliers)}
        </>
      )}
      <p className="muted">
        {estimated
          ? "There are too many different values to count each. Figures with ≈ are estimates, and the others are exact."
          : "All figures are exact for these rows."}
      </p>
    </>
  );
}

interface PaneProps {
  table: PreviewTable;
  picked?: Picked;
  onPick(picked?: Picked): void;
}

/** One column's profile, beside the grid. A reading of all rows profiles every column at once. */
export function ProfilePane({ table, picked, onPick }: PaneProps) {
  const { id, fields } = table;
  const wanted = useProfile(({ field }) => field);
  const column = Math.max(
    0,
    fields.findIndex(({ name }) => name === wanted),
  );
  const field = fields[column];
  const scan = useScan(table, request);
  const { notes } = useCoverage(table, scan?.scanned);
  const { answer, error } = useAnswer(
    useCallback(async () => ({ id, column, profile: await host.profileColumn(id, column) }), [id, column]),
  );
  const ofAll = scan?.scanned !== undefined;
  const profile = scan?.scanned?.answer[column] ?? (answer?.id === id && answer.column === column && answer.profile);
  const isPicked = ({ test }: Share) =>
    picked?.ofAll === ofAll && JSON.stringify(picked.where) === JSON.stringify({ column, test });
  function pick(share: Share) {
    if (isPicked(share)) return onPick(undefined);
    const where = { column, test: share.test };
    const words = `${field.name}: ${"pattern" in share.test ? "like " : ""}${visible(share.label)}`;
    if (ofAll) startScan(table, { kind: "rows", where });
    onPick({ table: id, where, words, ofAll });
  }
  return (
    <aside className="profile" aria-label="Profile">
      <header>
        <Select
          label="Profiled column"
          value={field.name}
          options={fields.map(({ name }) => ({ value: name, label: name }))}
          onChange={openProfile}
        />
        <IconButton icon="x" label="Close the profile" onClick={toggleProfile} />
        <Coverage table={table} request={request} scan={scan} />
      </header>
      <div className="profile-body" role="group" aria-label={`Figures of ${field.name}`} tabIndex={0}>
        {notes.map((note) => (
          <p key={note} className="profile-note">
            {note}.
          </p>
        ))}
        {profile ? (
          <Details key={column} profile={profile} field={field} isPicked={isPicked} onPick={pick} />
        ) : (
          <p className="muted">{error ?? "Counting…"}</p>
        )}
      </div>
    </aside>
  );
}

import type { ReactNode } from "react";
import type { PreviewTable } from "../../../shared/api/preview.ts";
import type { RowTest } from "../../../shared/api/profile.ts";
import { Icon, IconButton } from "../../controls/basics/index.ts";
import { ChartView } from "./chart-view.tsx";
import { MatchingRows } from "./matching-rows.tsx";
import { ProfilePane } from "./profile-pane.tsx";
import { stopScans } from "./scans.ts";
import { pickedIn, toggleChart, toggleProfile, useProfile } from "./store.ts";
import "./profile.css";

export function ProfileButtons() {
  const { profiling, charting } = useProfile();
  return (
    <>
      <IconButton icon="list-collapse" label="Profile the columns" aria-pressed={profiling} onClick={toggleProfile} />
      <IconButton icon="chart-column" label="Chart the rows" aria-pressed={charting} onClick={toggleChart} />
    </>
  );
}

/** The Data tab's grid with the profile beside it, or the chart in its place. `children` draws the rows that pass a test. */
export function WithProfile({ table, children }: { table: PreviewTable; children(where?: RowTest): ReactNode }) {
  const { profiling, charting } = useProfile();
  const picked = useProfile((state) => pickedIn(state, table.id));
  const showAll = () => {
    if (picked?.ofAll) stopScans(() => true);
    useProfile.setState({ picked: undefined });
  };
  if (charting) return <ChartView table={table} />;
  return (
    <div className="with-profile">
      <div className="profiled-rows">
        {picked && (
          <div className="data-note">
            <Icon name="list-filter" />
            <span className="truncate">Only {picked.words}</span>
            <IconButton icon="x" label="Show the other rows again" onClick={showAll} />
          </div>
        )}
        {picked?.ofAll ? <MatchingRows table={table} where={picked.where} /> : children(picked?.where)}
      </div>
      {profiling && table.fields.length > 0 && (
        <ProfilePane
          table={table}
          picked={picked}
          onPick={(next) => (next ? useProfile.setState({ picked: next }) : showAll())}
        />
      )}
    </div>
  );
}

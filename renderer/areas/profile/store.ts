import { create } from "zustand";
import type { ChartQuery, RowTest } from "../../../shared/api/profile.ts";
import { useLayout } from "../../state/window/layout.ts";

/** A chart's settings. Fields are named, so that a chart outlives an edit of the flow. */
export interface ChartChoice extends Partial<Pick<ChartQuery, "kind" | "aggregate" | "per">> {
  x?: string;
  y?: string;
  split?: string;
}

/** The rows of a bar that was clicked. */
export interface Picked {
  table: string;
  where: RowTest;
  /** As in `price: 10 to under 20`. */
  words: string;
  /** The bar was one of a profile of all rows. */
  ofAll: boolean;
}

interface ProfileState {
  profiling: boolean;
  /** The field that is profiled, in any step that has it. */
  field?: string;
  picked?: Picked;
  charting: boolean;
  chart: ChartChoice;
}

export const useProfile = create<ProfileState>(() => ({ profiling: false, charting: false, chart: {} }));

useProfile.subscribe(({ profiling, charting }) => useLayout.setState({ dataHasCharts: profiling || charting }));

export const openProfile = (field: string) => useProfile.setState({ profiling: true, charting: false, field });

export const toggleProfile = () => useProfile.setState(({ profiling }) => ({ profiling: !profiling, charting: false }));

export const toggleChart = () => useProfile.setState(({ charting }) => ({ charting: !charting, profiling: false }));

export const pickedIn = ({ profiling, picked }: ProfileState, table?: string) =>
  profiling && picked?.table === table ? picked : undefined;

/** Whether the table's own grid is in view, and not a chart or rows that were found beyond it. */
export const useShowsGrid = (table?: string) =>
  useProfile((state) => !state.charting && !pickedIn(state, table)?.ofAll);

export const chooseChart = (choice: ChartChoice) =>
  useProfile.setState(({ chart }) => ({ chart: { ...chart, ...choice } }));

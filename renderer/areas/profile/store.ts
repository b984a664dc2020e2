import { create } from "zustand";
import type { ChartQuery } from "../../../shared/api/profile.ts";
import { useLayout } from "../../state/window/layout.ts";

/** A chart's settings. Fields are named, so that a chart outlives an edit of the flow. */
export interface ChartChoice extends Partial<Pick<ChartQuery, "kind" | "aggregate" | "per">> {
  x?: string;
  y?: string;
  split?: string;
}

interface ProfileState {
  profiling: boolean;
  /** The field that is profiled, in any step that has it. */
  field?: string;
  charting: boolean;
  chart: ChartChoice;
}

export const useProfile = create<ProfileState>(() => ({ profiling: false, charting: false, chart: {} }));

useProfile.subscribe(({ profiling, charting }) => useLayout.setState({ dataHasCharts: profiling || charting }));

export const openProfile = (field: string) => useProfile.setState({ profiling: true, charting: false, field });

export const toggleProfile = () => useProfile.setState(({ profiling }) => ({ profiling: !profiling, charting: false }));

export const toggleChart = () => useProfile.setState(({ charting }) => ({ charting: !charting, profiling: false }));

export const chooseChart = (choice: ChartChoice) =>
  useProfile.setState(({ chart }) => ({ chart: { ...chart, ...choice } }));

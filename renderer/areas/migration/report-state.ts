import { create } from "zustand";

/** What the user has filled in, by the name of what was lacking. */
export interface Answers {
  folders: Record<string, string>;
  variables: Record<string, string>;
  passwords: Record<string, string>;
  /** These are missing until they are changed. */
  encoding?: string;
  kettle?: string;
}

export const noAnswers: Answers = { folders: {}, variables: {}, passwords: {} };

interface ReportState {
  /** By project folder. They outlast the dialog, until they are saved. */
  answers: Record<string, Answers>;
  /** The project whose report was left by one of its links, and how far the report was scrolled. */
  left?: { folder: string; scrollTop: number };
  /** The findings that are unfolded. */
  unfolded: Record<string, boolean>;
}

export const useReportState = create<ReportState>(() => ({ answers: {}, unfolded: {} }));

export const setAnswers = (folder: string, given: Answers) =>
  useReportState.setState(({ answers }) => ({ answers: { ...answers, [folder]: given } }));

export const setUnfolded = (finding: string, isOpen: boolean) =>
  useReportState.setState(({ unfolded }) => ({ unfolded: { ...unfolded, [finding]: isOpen } }));

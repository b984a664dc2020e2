// What the other areas of the window know of the open project and its flows.
export { showBottomTab, showLeftPane } from "../window/layout.ts";
export { pickPath } from "./pick-path.tsx";
export { currentProject, hasProject, refreshProject, useProject } from "../project/project.ts";
export { askTrust, useTrusted } from "./trust.ts";
export { stepTypes, useStepTypes } from "./step-types.ts";
export {
  activeDocument,
  currentSelection,
  editFlow,
  editStep,
  hasFlow,
  onActiveDocument,
  select,
  selectStep,
  useActiveDocument,
  useSelection,
} from "./tabs.ts";

import { defineStep } from "../../../sdk/step.ts";
import dummy from "./dummy.ts";

export default defineStep({
  ...dummy,
  label: "Rows to parent",
  icon: "log-out",
  help: "Hands its rows back to the Sub-transformation step that runs this transformation.",
  keywords: ["mapping output specification", "sub-transformation"],
  whyNoRename: "hands its rows to another flow, which finds the fields by name",
});

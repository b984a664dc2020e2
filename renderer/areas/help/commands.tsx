import type { Book } from "../../../shared/api/manual.ts";
import { registerCommands } from "../../controls/commands/registry.ts";
import { activeDocument, currentProject, currentSelection } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { ReferenceDialog } from "./reference-dialog.tsx";

/** Opens at the selected step, if the book has it. */
async function showReference(book: Book): Promise<void> {
  const articles = await host.articles(currentProject()?.file);
  const step = activeDocument()?.flow.steps.find(({ name }) => name === currentSelection().steps[0]);
  const inBook = articles.filter((article) => article.book === book);
  const first = inBook.find(({ type }) => step && type === step.type) ?? inBook[0];
  await showOverlay((close) => <ReferenceDialog articles={articles} first={first} close={() => close()} />);
}

const help = { menu: "Help", section: "reference" } as const;

registerCommands([
  {
    ...help,
    id: "help.steps",
    title: "Reference of steps and entries",
    shortcut: "F1",
    run: () => showReference(activeDocument()?.flow.kind === "job" ? "entries" : "steps"),
  },
  { ...help, id: "help.functions", title: "Reference of functions", run: () => showReference("functions") },
]);

import type { Article, Book } from "../../../shared/api/manual.ts";
import { registerCommands } from "../../controls/commands/registry.ts";
import { activeDocument, currentProject, currentSelection } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";

const bookOfFlow = (): Book => (activeDocument()?.flow.kind === "job" ? "entries" : "steps");

function ofSelectedStep(articles: Article[]): Article | undefined {
  const step = activeDocument()?.flow.steps.find(({ name }) => name === currentSelection().steps[0]);
  return step && articles.find(({ book, type }) => book === bookOfFlow() && type === step.type);
}

const startOf = (wanted: Book, articles: Article[]) => articles.find(({ book }) => book === wanted);

/** The manual may still be open beside the work. */
let closeEarlier: (() => void) | undefined;

/** Opens at the article that `pick` gives, or else at the front page. */
async function showManual(pick: (articles: Article[]) => Article | undefined): Promise<void> {
  const [articles, { ManualDialog }] = await Promise.all([
    host.articles(currentProject()?.file),
    import("./manual-dialog.tsx"),
  ]);
  closeEarlier?.();
  await showOverlay((close) => {
    closeEarlier = close;
    return <ManualDialog articles={articles} first={pick(articles)} close={() => close()} />;
  });
}

const help = { menu: "Help", section: "reference" } as const;

registerCommands([
  {
    ...help,
    id: "help.manual",
    title: "Manual",
    shortcut: "F1",
    movesFocus: true,
    run: () => showManual(ofSelectedStep),
  },
  {
    ...help,
    id: "help.steps",
    title: "Reference of steps and entries",
    run: () => showManual((articles) => ofSelectedStep(articles) ?? startOf(bookOfFlow(), articles)),
  },
  {
    ...help,
    id: "help.functions",
    title: "Reference of functions",
    run: () => showManual((articles) => startOf("functions", articles)),
  },
]);

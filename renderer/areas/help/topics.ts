import { slug } from "github-slugger";
import type { Article } from "../../../shared/api/manual.ts";
import { search } from "../../controls/commands/search.ts";
import type { Guide } from "./guides.ts";

export type Topic = Article | Guide;

/** Where the reader is: a topic, and perhaps one of its headings. */
export interface Place {
  topic: Topic;
  anchor?: string;
}

export const keyOf = (topic: Topic) =>
  topic.book === "guides" ? topic.file : `${topic.book} ${topic.type ?? topic.label}`;

/** Where a link leads, if that is in the manual. */
export function placeAt(topics: Topic[], { file, anchor }: { file: string; anchor: string }): Place | undefined {
  const guide = topics.find((topic) => keyOf(topic) === file);
  if (guide) return { topic: guide, anchor };
  const articles = topics.filter((topic): topic is Article => `${topic.book}.md` === file);
  const topic = articles.find(({ label, type }) => slug(type ? `${label} ${type}` : label) === anchor) ?? articles[0];
  return topic && { topic };
}

const holding = (wanted: string) => (text: string) => text.toLowerCase().includes(wanted.trim().toLowerCase());

/** Of a table of functions, the rows that hold the text. */
function narrowed(article: Article, text: string): Article[] {
  const blocks = article.blocks.map((block) =>
    "rows" in block ? { ...block, rows: block.rows.filter((row) => holding(text)(row.join(" "))) } : block,
  );
  return blocks.some((block) => "rows" in block && block.rows.length > 0) ? [{ ...article, blocks }] : [];
}

/** The topics of one book that match. Guides that only mention the text come after those that are named for it. */
export function foundIn(topics: Topic[], book: Topic["book"], text: string): Topic[] {
  const inBook = topics.filter((topic) => topic.book === book);
  if (book === "functions") return inBook.flatMap((topic) => ("blocks" in topic ? narrowed(topic, text) : []));
  const mentions = inBook.filter((topic) => "text" in topic && holding(text)(topic.text));
  return [...new Set([...search(inBook, text), ...mentions])];
}

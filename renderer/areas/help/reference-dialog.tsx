import "./help.css";
import { Command } from "cmdk";
import { useState } from "react";
import type { Article, Block, Book } from "../../../shared/api/manual.ts";
import { search } from "../../controls/commands/search.ts";
import { Prose } from "../../forms/controls/form-parts.tsx";
import { Dialog, Empty, Segmented } from "../../controls/basics/index.ts";

const books = [
  { value: "steps", label: "Steps" },
  { value: "entries", label: "Entries" },
  { value: "functions", label: "Functions" },
] as const;

function Part({ block }: { block: Block }) {
  if ("heading" in block) return <h3>{block.heading}</h3>;
  if ("text" in block) return <pre>{block.text.trimEnd()}</pre>;
  if ("prose" in block)
    return (
      <p>
        <Prose text={block.prose} />
      </p>
    );
  const cells = (texts: string[], Cell: "th" | "td") =>
    texts.map((text, index) => (
      <Cell key={index}>
        <Prose text={text} />
      </Cell>
    ));
  return (
    <table>
      <thead>
        <tr>{cells(block.heads, "th")}</tr>
      </thead>
      <tbody>
        {block.rows.map((row, index) => (
          <tr key={index}>{cells(row, "td")}</tr>
        ))}
      </tbody>
    </table>
  );
}

/** Of a table of functions, the rows that hold the text. */
function narrowed(article: Article, text: string): Article[] {
  const holds = (row: string[]) => row.join(" ").toLowerCase().includes(text.trim().toLowerCase());
  const blocks = article.blocks.map((block) =>
    "rows" in block ? { ...block, rows: block.rows.filter(holds) } : block,
  );
  return blocks.some((block) => "rows" in block && block.rows.length > 0) ? [{ ...article, blocks }] : [];
}

const keyOf = ({ book, type, label }: Article) => `${book} ${type ?? label}`;

interface Props {
  articles: Article[];
  first: Article;
  close(): void;
}

export function ReferenceDialog({ articles, first, close }: Props) {
  const [book, setBook] = useState<Book>(first.book);
  const [text, setText] = useState("");
  const [chosen, setChosen] = useState(keyOf(first));
  function foundIn(part: Book): Article[] {
    const inBook = articles.filter((article) => article.book === part);
    return part === "functions" ? inBook.flatMap((article) => narrowed(article, text)) : search(inBook, text);
  }
  const here = foundIn(book);
  const found = here.length > 0 ? here : books.flatMap(({ value }) => foundIn(value));
  const shown = found.find((article) => keyOf(article) === chosen) ?? found.at(0);
  return (
    <Dialog title="Reference" width={1120} onClose={close}>
      <div className="reference">
        <div>
          <Segmented<Book> label="Part of the reference" value={book} options={books} onChange={setBook} />
          <Command
            label="Find in the reference"
            shouldFilter={false}
            disablePointerSelection
            value={shown && keyOf(shown)}
            onValueChange={setChosen}
          >
            <Command.Input
              autoFocus
              className="input"
              placeholder="Find, by Kettle's name too"
              value={text}
              onValueChange={setText}
            />
            <Command.List label="Articles">
              {found.map((article) => (
                <Command.Item key={keyOf(article)} value={keyOf(article)} className="menu-item">
                  <span className="truncate">{article.label}</span>
                  <kbd aria-hidden>{article.group}</kbd>
                </Command.Item>
              ))}
            </Command.List>
          </Command>
        </div>
        {shown ? (
          <article key={keyOf(shown)} aria-label={shown.label} tabIndex={0}>
            <h2>
              {shown.label} <code className="muted">{shown.type}</code>
            </h2>
            {shown.blocks.map((block, index) => (
              <Part key={index} block={block} />
            ))}
          </article>
        ) : (
          <Empty icon="search" title="Nothing matches">
            Try another word.
          </Empty>
        )}
      </div>
    </Dialog>
  );
}

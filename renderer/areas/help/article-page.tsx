import type { Article, Block } from "../../../shared/api/manual.ts";
import { Prose } from "../../forms/controls/form-parts.tsx";
import { ManualLink } from "./guide-page.tsx";
import { sectionOn } from "./guides.ts";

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

export function ArticlePage({ article }: { article: Article }) {
  const section = article.type && sectionOn(article.book, article.type);
  return (
    <>
      <h2>
        {article.label} <code className="muted">{article.type}</code>
      </h2>
      {section && (
        <p>
          Guide: <ManualLink href={`${section.file}#${section.anchor}`}>{section.label}</ManualLink>
        </p>
      )}
      {article.blocks.map((block, index) => (
        <Part key={index} block={block} />
      ))}
    </>
  );
}

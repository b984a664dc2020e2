import type { Article, Block } from "../../../shared/api/manual.ts";

/** Outside code, these would start a tag, emphasis or a formula. */
const prose = (text: string) =>
  text.replace(/`[^`]*`|[\\<*_$]/g, (found) => (found.startsWith("`") ? found : `\\${found}`));

const row = (cells: string[]) =>
  `| ${cells.map((cell) => prose(cell).replaceAll("|", "\\|").replaceAll("\n", " ")).join(" | ")} |`;

function blockText(block: Block): string {
  if ("prose" in block) return prose(block.prose);
  if ("heading" in block) return `#### ${prose(block.heading)}`;
  if ("text" in block) return `\`\`\`${block.language ?? "text"}\n${block.text.replaceAll("\r", "").trimEnd()}\n\`\`\``;
  return [row(block.heads), `|${"---|".repeat(block.heads.length)}`, ...block.rows.map(row)].join("\n");
}

const capital = (text: string) => text[0].toUpperCase() + text.slice(1);

const headingOf = ({ label, type }: Article) => (type ? `${label} (\`${type}\`)` : label);

function linkTo(article: Article): string {
  const anchor = headingOf(article)
    .toLowerCase()
    .replaceAll(/[^\w -]/g, "")
    .replaceAll(" ", "-");
  return `[${article.label}](#${anchor})`;
}

export function markdownPage(title: string, introduction: string, articles: Article[]): string {
  const groups = [...new Set(articles.map(({ group }) => group))];
  const inGroup = (name: string) => articles.filter(({ group }) => group === name);
  const parts = [
    `# ${title}`,
    "<!-- Written by scripts/reference.mjs from the definitions. Change those, and run it again. -->",
    introduction,
    groups.map((group) => `- **${capital(group)}:** ${inGroup(group).map(linkTo).join(", ")}`).join("\n"),
    ...groups.flatMap((group) => [
      `## ${capital(group)}`,
      ...inGroup(group).flatMap((article) => [`### ${headingOf(article)}`, ...article.blocks.map(blockText)]),
    ]),
  ];
  return `${parts.join("\n\n")}\n`;
}

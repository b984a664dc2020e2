import { slug } from "github-slugger";

/** A written page of the manual. The generated pages are left out: the host gives their articles, with the plugins'. */
export interface Guide {
  book: "guides";
  file: string;
  label: string;
  /** Its headings. */
  words: string[];
  text: string;
}

const texts = import.meta.glob<string>(
  ["../../../docs/*.md", "../../../CHANGELOG.md", "!**/steps.md", "!**/entries.md", "!**/functions.md"],
  { query: "?raw", import: "default", eager: true },
);
const pictures = import.meta.glob<string>("../../../docs/images/*.png", { import: "default", eager: true });

export const FRONT_PAGE = "README.md";

const fileOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

const headingsOf = (text: string) =>
  [...text.replaceAll(/^```[^]*?^```/gm, "").matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading.replaceAll("`", ""));

const unordered = Object.entries(texts).map(([path, text]): Guide => {
  const [label, ...words] = headingsOf(text);
  return { book: "guides", file: fileOf(path), label, words, text };
});

const front = unordered.find(({ file }) => file === FRONT_PAGE)!;
const placeOf = ({ file }: Guide) => front.text.search(`[(/]${file}`);

/** The front page, and then the others as it lists them. */
export const guides = unordered.sort((one, other) => placeOf(one) - placeOf(other));

export const pictureAt = (path = "") => pictures[`../../../docs/${path}`];

/** The file and the heading that a link in `from` leads to. */
export function targetOf(link: string, from: string) {
  const [path, anchor = ""] = link.split("#");
  return { file: fileOf(path) || from, anchor };
}

/** The section that explains a step or entry. It names their types in a comment, as in `<!-- steps: sort unique -->`. */
export function sectionOn(book: string, type: string) {
  for (const { file, label, text } of guides) {
    const marks = [...text.matchAll(/^<!-- (\w+): (.*) -->/gm)];
    const mark = marks.find(([, kind, types]) => kind === book && types.split(" ").includes(type));
    if (!mark) continue;
    const heading = headingsOf(text.slice(0, mark.index)).at(-1)!;
    return { file, anchor: slug(heading), label: heading === label ? label : `${label} › ${heading}` };
  }
  return undefined;
}

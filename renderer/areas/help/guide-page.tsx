import type { ComponentProps } from "react";
import { createContext, memo, use } from "react";
import Markdown from "react-markdown";
import rehypeSlug from "rehype-slug";
import remarkGfm from "remark-gfm";
import type { Guide } from "./guides.ts";
import { pictureAt } from "./guides.ts";

/** Keeps the ids of headings apart from the window's own. */
export const ANCHOR_PREFIX = "manual-";

/** Gives what a click on a link does, or nothing if the link leaves the manual. */
export const FollowLink = createContext<(link: string) => (() => void) | undefined>(() => undefined);

/** The window opens no other pages, so a link that leaves the manual only shows its address. */
export function ManualLink({ href = "", children }: ComponentProps<"a">) {
  const isOutside = /^\w+:/.test(href);
  const follow = use(FollowLink)(href);
  if (isOutside || !follow)
    return (
      <>
        {children} {isOutside && children !== href && <span className="muted">({href})</span>}
      </>
    );
  return (
    <a
      href={href}
      onAuxClick={(event) => event.preventDefault()}
      onClick={(event) => {
        event.preventDefault();
        follow();
      }}
    >
      {children}
    </a>
  );
}

// A page is a part of the dialog, whose title is the first level.
const components = {
  h1: "h2",
  h2: "h3",
  h3: "h4",
  h4: "h5",
  a: ManualLink,
  img: ({ src, alt }: ComponentProps<"img">) => <img src={pictureAt(src)} alt={alt} />,
} as const;

export const GuidePage = memo(({ guide }: { guide: Guide }) => (
  <Markdown
    skipHtml
    remarkPlugins={[[remarkGfm, { singleTilde: false }]]}
    rehypePlugins={[[rehypeSlug, { prefix: ANCHOR_PREFIX }]]}
    components={components}
  >
    {guide.text}
  </Markdown>
));

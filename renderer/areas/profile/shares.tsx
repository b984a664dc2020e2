import { Toolbar } from "radix-ui";
import { useState } from "react";
import type { Share } from "../../../shared/api/profile.ts";
import { formatCount, nounFor } from "../../../shared/run-words.ts";

/** An estimate has no more digits than it can bear out. */
export const countText = (count: number, estimated?: boolean) =>
  estimated ? `≈ ${formatCount(Number(count.toPrecision(count < 10_000 ? 2 : 3)))}` : formatCount(count);

export function percentText(part: number, whole: number): string {
  const percent = (100 * part) / whole;
  if (part === 0 || part === whole) return part === 0 ? "0%" : "100%";
  return percent < 0.1 ? "<0.1%" : percent > 99.9 ? ">99.9%" : `${Number(percent.toFixed(1))}%`;
}

/** As the grid shows text: spaces at either end and line breaks are made visible. */
export const visible = (text: string) =>
  text.replace(/^ +| +$/g, (spaces) => "·".repeat(spaces.length)).replace(/\r\n?|\n/g, "↵") || '""';

const describe = ({ label, rows, estimated }: Share) =>
  `${visible(label)}: ${countText(rows, estimated)} ${nounFor(rows, "row")}`;

export interface SharesProps {
  title: string;
  shares: Share[];
  /** Of the whole column. */
  rows: number;
  isPicked(share: Share): boolean;
  onPick(share: Share): void;
}

/** Bars that lie down, each with its label. The arrow keys move among them. */
export function ShareList({ title, shares, rows, isPicked, onPick }: SharesProps) {
  return (
    <Toolbar.Root className="shares" orientation="vertical" aria-label={title}>
      {shares.map((share, index) => (
        <Toolbar.Button
          key={index}
          aria-label={describe(share)}
          aria-pressed={isPicked(share)}
          title={describe(share)}
          style={{ backgroundSize: `${(100 * share.rows) / rows}% 100%` }}
          onClick={() => onPick(share)}
        >
          <span className="truncate" data-pattern={"pattern" in share.test || undefined}>
            {visible(share.label)}
          </span>
          <span>{countText(share.rows, share.estimated)}</span>
          <span className="muted">{percentText(share.rows, rows)}</span>
        </Toolbar.Button>
      ))}
    </Toolbar.Root>
  );
}

/** An end bar takes all that is beyond the others. */
const isOpenEnded = ({ test }: Share) => "from" in test !== "below" in test;

export function Histogram({ title, shares, isPicked, onPick }: SharesProps) {
  const [pointed, setPointed] = useState<number>();
  const tallest = Math.max(...shares.map(({ rows }) => rows));
  const told = shares[pointed ?? shares.findIndex(isPicked)] as Share | undefined;
  const leave = () => setPointed(undefined);
  return (
    <>
      <Toolbar.Root className="histogram" aria-label={title} onPointerLeave={leave} onBlur={leave}>
        {shares.map((share, index) => (
          <Toolbar.Button
            key={index}
            aria-label={describe(share)}
            aria-pressed={isPicked(share)}
            data-open-ended={isOpenEnded(share) || undefined}
            onPointerEnter={() => setPointed(index)}
            onFocus={() => setPointed(index)}
            onClick={() => onPick(share)}
          >
            <span style={{ height: share.rows > 0 ? `max(2px, ${(100 * share.rows) / tallest}%)` : 0 }} />
          </Toolbar.Button>
        ))}
      </Toolbar.Root>
      <p className="histogram-axis" aria-hidden>
        {(told ? [describe(told)] : [...new Set([shares[0].label, shares.at(-1)!.label])]).map((text) => (
          <span key={text} className="truncate">
            {text}
          </span>
        ))}
      </p>
    </>
  );
}

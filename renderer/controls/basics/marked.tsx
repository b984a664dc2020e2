/** Some text, with each of `parts` marked where it occurs in any letter case. */
export function Marked({ text, parts }: { text: string; parts: (string | undefined)[] }) {
  const literals = parts.flatMap((part) => (part ? [part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")] : []));
  if (literals.length === 0) return text;
  return text
    .split(new RegExp(`(${literals.join("|")})`, "i"))
    .map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece));
}

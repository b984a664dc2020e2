import type { ComponentProps } from "react";

interface BadgeProps extends ComponentProps<"span"> {
  tone?: "neutral" | "accent" | "danger" | "warning";
}

export function Badge({ tone = "neutral", ...rest }: BadgeProps) {
  return <span className="badge" data-tone={tone} {...rest} />;
}

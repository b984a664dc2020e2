import type { ReactNode } from "react";
import { Icon } from "./icon.tsx";

/** Says what will appear in a panel, and how to get it. */
export function Empty({ icon, title, children }: { icon?: string; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      {icon && <Icon name={icon} size={22} strokeWidth={1.5} />}
      <strong>{title}</strong>
      {children && <div className="empty-text">{children}</div>}
    </div>
  );
}

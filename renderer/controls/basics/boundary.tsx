import type { ReactNode } from "react";
import { Component } from "react";
import { Button } from "./button.tsx";
import { Empty } from "./empty.tsx";
import { messageOf } from "./toast.tsx";

/** Keeps a fault in one panel from taking the window, and its unsaved work, with it. */
export class Boundary extends Component<{ children: ReactNode }, { error?: string }> {
  override state: { error?: string } = {};

  static getDerivedStateFromError = (error: unknown) => ({ error: messageOf(error) });

  override render() {
    if (this.state.error === undefined) return this.props.children;
    return (
      <Empty icon="circle-alert" title="This panel could not be shown">
        <p>{this.state.error}</p>
        <Button onClick={() => this.setState({ error: undefined })}>Try again</Button>
      </Empty>
    );
  }
}

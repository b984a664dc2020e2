import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "../theme.css";
import "../controls/basics/ui.css";
import "../frame/frame.css";
import { createRoot } from "react-dom/client";
import { followAddress } from "../state/window/place.ts";
import { followTheme, usePreferences } from "../state/window/preferences.ts";
import { recall } from "../state/window/remembered.ts";
import { Board } from "./board.tsx";
import "./board.css";

usePreferences.setState({ theme: recall("theme") });
followTheme();
followAddress();
createRoot(document.getElementById("root")!).render(<Board />);

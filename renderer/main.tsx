import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./theme.css";
import "./controls/basics/ui.css";
import { createRoot } from "react-dom/client";
import { App } from "./frame/app.tsx";
import { start } from "./frame/start.ts";

// Each area registers its commands and badges as its file is loaded.
import.meta.glob(["./areas/*/commands.{ts,tsx}", "./frame/commands.tsx"], { eager: true });

createRoot(document.getElementById("root")!).render(<App />);
void start();

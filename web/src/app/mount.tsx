import "../ui/tokens.css";
import "../ui/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { queries } from "../api/client";
import { applyTheme } from "../ui/theme";
import { rememberOrigin } from "./Back";
import { fitVisualViewport } from "./viewport";

export function mount(page: ReactNode): void {
  applyTheme();
  fitVisualViewport();
  createRoot(document.getElementById("root") as HTMLElement).render(
    <QueryClientProvider client={queries}>
      <Router aroundNav={rememberOrigin}>{page}</Router>
    </QueryClientProvider>,
  );
}

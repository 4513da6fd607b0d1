import "./ui/tokens.css";
import "./ui/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { queries } from "./api/client";
import { App } from "./app/App";
import { rememberOrigin } from "./app/Back";
import { fitVisualViewport } from "./app/viewport";
import { deliverUnsent } from "./composer/unsent";
import { watchSessions } from "./sessions/store";
import { applyTheme } from "./ui/theme";

applyTheme();
fitVisualViewport();
watchSessions();
deliverUnsent();
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <Router aroundNav={rememberOrigin}>
      <App />
    </Router>
  </QueryClientProvider>,
);

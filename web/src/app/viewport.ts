/** Keeps the page above a phone's keyboard. Safari lays the keyboard over the page instead of resizing it. */
export function fitVisualViewport(): void {
  const viewport = visualViewport;
  viewport?.addEventListener("resize", () => {
    if (viewport.scale !== 1) return; // The user has zoomed in.
    document.documentElement.style.setProperty("--viewport-height", `${viewport.height}px`);
    scrollTo(0, 0);
  });
}

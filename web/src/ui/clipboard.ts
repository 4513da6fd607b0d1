/** Copies a text that is still on its way. Safari lets a page write only during the click, so this must be called then. */
export async function copyWhenRead(reading: Promise<string>): Promise<void> {
  if (!("ClipboardItem" in window)) return navigator.clipboard.writeText(await reading);
  const content = reading.then((text) => new Blob([text], { type: "text/plain" }));
  const writing = navigator.clipboard.write([new ClipboardItem({ "text/plain": content })]);
  await Promise.all([content, writing]); // A failed read comes first, and says more than the clipboard would.
}

/** Has the browser save what is at a URL. */
export function save(url: string, name: string): void {
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
}

const key = "homebase.token";

export function storedToken(): string | null {
  return localStorage.getItem(key);
}

/** Spends the code of a one-time link, if the page was opened with one. A spent code leaves the page as it was. */
export async function redeemLink(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (!code) return;
  history.replaceState(null, "", location.pathname + location.search);
  const response = await fetch("/auth/redeem", { method: "POST", body: JSON.stringify({ code }) });
  if (response.ok) {
    const { token } = (await response.json()) as { token: string };
    localStorage.setItem(key, token);
  }
}

/** What a search looks for. */
export interface Terms {
  query: string;
  regex: boolean;
  ignoreCase: boolean;
}

/** Terms as a URL holds them. */
interface TermsInUrl {
  find?: string;
  /** Has "r" for a regular expression, and "c" to match case. */
  how?: string;
}

export function termsFrom({ find = "", how = "" }: TermsInUrl): Terms {
  return { query: find, regex: how.includes("r"), ignoreCase: !how.includes("c") };
}

export function termsInUrl({ query, regex, ignoreCase }: Terms): TermsInUrl {
  return { find: query, how: (regex ? "r" : "") + (ignoreCase ? "" : "c") };
}

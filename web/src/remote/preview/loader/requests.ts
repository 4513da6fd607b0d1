import { load, local, plainUrl } from "./files";

/** Answers `fetch` and `XMLHttpRequest` for the preview's files. The frame's policy refuses the rest. */
export function answerRequests(): void {
  const realFetch = fetch;
  window.fetch = async (input, options) => {
    const request = new Request(input, options);
    const url = local(request.url);
    if (!url) return realFetch(request);
    const reads = request.method === "GET" || request.method === "HEAD";
    const file = reads ? await load(url) : undefined;
    request.signal.throwIfAborted();
    const response = new Response(file, { status: file ? 200 : reads ? 404 : 405 });
    return Object.defineProperty(response, "url", { value: url.href });
  };

  window.XMLHttpRequest = class extends XMLHttpRequest {
    #file?: URL;

    override open(method: string, url: string | URL, async = true): void {
      this.#file = async && /^get$/i.test(method) ? local(String(url)) : undefined;
      super.open(method, url, async);
    }

    override send(body?: Document | XMLHttpRequestBodyInit | null): void {
      const file = this.#file;
      if (!file) {
        super.send(body);
        return;
      }
      void plainUrl(file).then((url) => {
        if (this.#file !== file) return;
        super.open("GET", url);
        super.send();
      });
    }

    override abort(): void {
      this.#file = undefined;
      super.abort();
    }
  };
}

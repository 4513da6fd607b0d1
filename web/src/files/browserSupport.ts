// Probes what this browser can do for a preview. A probe that gets no answer counts as a no.

const timeoutMs = 10_000;

let confined: boolean | undefined;

/** Reports whether the browser keeps a document's scripts from WebRTC and DNS, which no content security policy covers. */
export async function confinesScripts(): Promise<boolean> {
  confined ??= await askFrame();
  return confined ?? false;
}

/** Asks the page that holds sealed previews, so the answer also covers a host that leaves out its header. */
async function askFrame(): Promise<boolean | undefined> {
  const frame = Object.assign(document.createElement("iframe"), { hidden: true, sandbox: "allow-scripts", src: "/frame.html" });
  const done = new AbortController();
  const answer = await new Promise<boolean | undefined>((resolve) => {
    const onMessage = ({ source, data }: MessageEvent) => {
      if (source === frame.contentWindow) resolve(data.confined === true);
    };
    addEventListener("message", onMessage, { signal: done.signal });
    frame.addEventListener("load", () => frame.contentWindow?.postMessage("probe", "*"));
    setTimeout(() => resolve(undefined), timeoutMs);
    document.body.append(frame);
  });
  done.abort();
  frame.remove();
  return answer;
}

const reachablePorts = new Map<string, Promise<boolean>>();

/** Safari resolves `*.localhost` only on recent systems, and an SSH tunnel may leave out the previews' port. */
export function reachesSandbox(origin: string): Promise<boolean> {
  const { port } = new URL(origin);
  const reachable = reachablePorts.get(port) ?? probe(port);
  reachablePorts.set(port, reachable);
  return reachable;
}

async function probe(port: string): Promise<boolean> {
  try {
    const response = await fetch(`http://probe.localhost:${port}/`, { signal: AbortSignal.timeout(timeoutMs) });
    return response.status === 204;
  } catch {
    return false;
  }
}

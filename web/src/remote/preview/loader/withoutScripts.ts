// Shows a document without its scripts. The frame's policy is what stops those. This removes what no policy stops.
import navigation from "../../../../../preview/sandbox/navigation.js?raw";
import { followChanges } from "./changes";
import { pageUrl, parseUrl } from "./files";
import { followFragments, goToFragment } from "./links";
import { rewritePage } from "./page";

const frames = "iframe, frame, object, embed";

/** Only decides whether the user is offered more, so a document gains nothing by fooling it. */
function isActive(element: Element): boolean {
  if (element.localName === "script") {
    const isData = /json|template/i.test(element.getAttribute("type") ?? "");
    const isOurs = element.id === "hb-storage" || element.textContent.includes("hbcode.html.ready");
    return !isData && !isOurs;
  }
  const hasCode = ({ name, value }: Attr) => name.startsWith("on") || /^\s*javascript:/i.test(value);
  return element.matches(frames) || [...element.attributes].some(hasCode);
}

/** A link such as `preconnect` tells a DNS server whatever its host name holds, and a frame can have more of them. */
function removeHints(page: Document): void {
  const unwanted = `script, meta[http-equiv]:not([http-equiv=refresh i]), ${frames}`;
  for (const element of page.querySelectorAll(unwanted)) element.remove();
  for (const link of page.querySelectorAll("link")) {
    if (link.matches("[rel~=stylesheet i]:not([rel~=alternate i])")) link.setAttribute("rel", "stylesheet");
    else link.remove();
  }
}

/** Firefox looks a link's host up as soon as it is pressed, before the app can ask whether to open it. */
function hideOtherHosts(page: Document): void {
  for (const animation of page.querySelectorAll("[attributeName$=href]")) animation.remove();
  for (const link of page.querySelectorAll("a, area")) {
    for (const href of [...link.attributes].filter(({ localName }) => localName === "href")) {
      const url = parseUrl(href.value, document.baseURI);
      if (!url?.host || url.origin === pageUrl.origin) continue;
      href.value = pageUrl.href;
      link.addEventListener("click", (event) => {
        event.preventDefault();
        parent.postMessage({ type: "hbcode.html.open", url: url.href }, "*");
      });
    }
  }
}

export async function showWithoutScripts(page: Document): Promise<void> {
  const withheld = [...page.querySelectorAll("*")].some(isActive);
  removeHints(page);
  await rewritePage(page);
  hideOtherHosts(page);
  followChanges();
  followFragments();
  Function(navigation)();
  // As nodes, since text could be parsed into other elements than those that were checked.
  document.documentElement.replaceWith(page.documentElement);
  goToFragment();
  if (withheld) parent.postMessage({ type: "hbcode.html.withheld", url: pageUrl.href }, "*");
}

// Runs after a previewed document. It tells the embedding app where links lead and
// which origins were blocked. Nothing relies on it for safety.
(() => {
  const embedded = parent !== window;
  const blocked = new Set();
  const announce = () => parent.postMessage({ type: "hbcode.html.ready", url: location.href, blocked: [...blocked] }, "*");

  const noteBlocked = (address) => {
    if (!/^(https?|wss?):\/\//.test(address)) return;
    const url = new URL(address);
    if (url.host === location.host || blocked.has(url.origin)) return;
    blocked.add(url.origin);
    fetch(`/.homebase/blocked?origin=${encodeURIComponent(url.origin)}`).catch(() => {});
    announce();
  };
  addEventListener("securitypolicyviolation", (event) => {
    if (event.effectiveDirective !== "form-action") noteBlocked(event.blockedURI); // Allowing its origin would not help.
  });
  // The document has been loading for a while, and only this sees what came before.
  if (window.ReportingObserver) {
    const options = { types: ["csp-violation"], buffered: true };
    new ReportingObserver((reports) => reports.forEach((report) => noteBlocked(report.body.blockedURL)), options).observe();
  }

  addEventListener("click", (event) => {
    const link = event.composedPath().find((node) => node.matches?.("a[href], area[href]"));
    if (!link || event.defaultPrevented) return;
    const url = new URL(link.getAttribute("href"), document.baseURI);
    const local = url.host === location.host;
    if (!/^https?:$/.test(url.protocol)) return event.preventDefault();
    if (local && url.hash && url.pathname === location.pathname && url.search === location.search) return;
    if (!embedded && local) return;
    event.preventDefault();
    parent.postMessage({ type: "hbcode.html.open", url: url.href }, "*");
  });

  // The policy lets no form be sent. One that only leads to another of the site's pages, as a search does, is a link.
  // Attributes, since a field that is named "action" hides the property.
  const setting = (form, submitter, name) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? "";
  const closesDialog = (form, submitter) => /^dialog$/i.test(setting(form, submitter, "method"));
  const follow = (form, submitter) => {
    const url = new URL(setting(form, submitter, "action"), document.baseURI);
    if (/^post$/i.test(setting(form, submitter, "method")) || url.host !== new URL(document.baseURI).host) return;
    url.search = new URLSearchParams(new FormData(form, submitter));
    if (embedded) parent.postMessage({ type: "hbcode.html.open", url: url.href }, "*");
    else if (url.host === location.host) location.assign(url);
  };
  addEventListener("submit", (event) => {
    if (event.defaultPrevented || closesDialog(event.target, event.submitter)) return;
    event.preventDefault();
    follow(event.target, event.submitter);
  });
  const { submit } = HTMLFormElement.prototype; // It fires no event.
  HTMLFormElement.prototype.submit = function () {
    if (closesDialog(this)) submit.call(this);
    else follow(this);
  };

  // The web client covers a preview while a text field has the keyboard, and passes the wheel on.
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.type !== "hbcode.html.scroll") return;
    const moves = (element) => {
      const { scrollLeft, scrollTop } = element;
      element.scrollBy({ left: data.left, top: data.top, behavior: "instant" });
      return element.scrollLeft !== scrollLeft || element.scrollTop !== scrollTop;
    };
    let element = document.elementFromPoint(data.x, data.y);
    while (element && !(/auto|scroll/.test(getComputedStyle(element).overflow) && moves(element))) element = element.parentElement;
    if (!element) moves(document.scrollingElement);
  });

  announce();
})();

/** Reports whether this is an iPhone or an iPad. Only Safari has the property, and a Mac has no touch screen. */
export function isIos(): boolean {
  return "standalone" in navigator && navigator.maxTouchPoints > 0;
}

/** Reports whether this is the app on the home screen of an iPhone or an iPad. */
export function isIosApp(): boolean {
  return isIos() && "standalone" in navigator && navigator.standalone === true;
}

import { showComputer } from "../api/computer";
import { mount } from "../app/mount";
import { takeLinks } from "./arrival";
import { chooseComputer } from "./computers";
import { Pair } from "./Pair";

const computer = /^\/pair\/?$/.test(location.pathname) ? undefined : chooseComputer();
if (computer) {
  showComputer(computer);
  void import("./app").then(({ runApp }) => runApp(computer));
} else {
  takeLinks();
  mount(
    <main>
      <Pair />
    </main>,
  );
}

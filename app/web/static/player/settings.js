// What a reader has switched on or off, and whether the further tools are open. It is remembered.

import { keep, recall, watch } from "./storage.js";

const KEY = "settings";

export class Settings {
  /** The page has the defaults. Each switch becomes a property, by its name. */
  constructor(root, onChange) {
    const panel = root.querySelector(".more-tools");
    const switches = [...panel.querySelectorAll("input")];
    const shown = () => ({ open: panel.open, ...Object.fromEntries(switches.map((x) => [x.name, x.checked])) });
    const show = (saved) => {
      Object.assign(this, shown(), saved);
      panel.open = this.open;
      for (const each of switches) each.checked = this[each.name];
    };
    const save = () => {
      if (Object.entries(shown()).every(([name, value]) => this[name] === value)) return;
      Object.assign(this, shown());
      keep(KEY, shown());
      onChange();
    };
    show(recall(KEY));
    watch(KEY, (saved) => {
      show(saved);
      onChange();
    });
    panel.addEventListener("change", save);
    panel.addEventListener("toggle", save);
  }
}

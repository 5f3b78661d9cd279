// The part of the address after the #. The engine reads most of its keys, and says what they now are.
import type { AddressPairs, Command } from "../messages";
import type { Connection } from "./connection";

const pageKeys = ["panels", "paused"];
const maxPairs = 64;

const currentKeys = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));

export function addressCommands(): Command[] {
  const keys = currentKeys();
  document.body.classList.toggle("without-panels", keys.get("panels") === "0");
  const reduced = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const pairs = [...keys].filter(([key]) => !pageKeys.includes(key)).slice(0, maxPairs);
  return [
    { type: "reducedMotion", on: reduced },
    { type: "address", pairs },
    { type: "pause", on: reduced || keys.get("paused") === "1" },
  ];
}

function encode(pairs: AddressPairs): string {
  return `#${new URLSearchParams(pairs).toString().replaceAll("%2C", ",")}`;
}

export function followAddress(connection: Connection): void {
  let written = "";
  connection.on("panels", ({ address, controls }) => {
    const own = [...currentKeys()].filter(([key]) => key === "panels" || (key === "paused" && controls.paused));
    const hash = encode([...address, ...own]);
    // Only a change is written, so that a report that was under way cannot undo an edit of the address.
    if (hash !== written) history.replaceState(null, "", (written = hash));
  });
  addEventListener("hashchange", ({ newURL }) => {
    // A report may have come between the edit and this event, and written over it.
    history.replaceState(null, "", newURL);
    for (const command of [{ type: "stop" } as const, ...addressCommands()]) connection.send(command);
  });
}

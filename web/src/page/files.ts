// Files that are dropped or chosen. They go to the worker, and never leave the machine.
import type { Reports } from "../messages";
import type { Connection } from "./connection";
import { byId, download, element, setText } from "./dom";

export function setUpFiles(connection: Connection): void {
  const dialog = byId("file-dialog", HTMLDialogElement);
  const chooser = byId("file", HTMLInputElement);
  let name = "";
  let columns = "";
  const open = (settings: string[] = []): void => {
    dialog.close();
    connection.send({ type: "open", name, columns, settings });
  };

  // A scene may come with the files that it names, and a Gadget snapshot in several parts.
  const take = (files: File[]): void => {
    const main =
      files.find((file) => /\.toml$/i.test(file.name)) ?? files.toSorted((a, b) => a.name.localeCompare(b.name))[0];
    if (!main) return;
    [name, columns] = [main.name, ""];
    connection.send({ type: "files", files });
    open();
  };
  chooser.onchange = () => {
    take([...(chooser.files ?? [])]);
    chooser.value = "";
  };
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    take([...(event.dataTransfer?.files ?? [])]);
  });

  connection.on("question", ({ text, rows, choices }: Reports["question"]) => {
    setText("file-question", text);
    byId("first-rows").replaceChildren(
      ...rows.map((row) => element("tr", {}, ...row.map((cell) => element("td", {}, cell)))),
    );
    byId("columns-form").hidden = choices.length > 0;
    byId("file-choices").replaceChildren(
      ...choices.map(({ label, settings }) => element("button", { onclick: () => open(settings) }, label)),
    );
    dialog.showModal();
  });
  byId("columns-form").onsubmit = (event) => {
    event.preventDefault();
    columns = byId("columns", HTMLInputElement).value;
    open();
  };
  connection.on("download", (file) => download(file.name, file.blob));
}

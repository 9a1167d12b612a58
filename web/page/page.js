// The front page's two forms. Each has a Python of its own, so stopping a bot spares the other game.
import { Board } from "./board.js";

function setUpExpert(section) {
  const form = section.querySelector("form");
  const board = new Board(section.querySelector(".board"));
  function open() {
    const { game, first } = form.elements;
    const seats = first.value === "you" ? ["Human", "expert"] : ["expert", "Human"];
    board.open({ game: game.value, seats });
  }
  form.addEventListener("change", open);
  open();
}

function setUpBot(section) {
  const form = section.querySelector("form");
  const { code, game, rival, stop } = form.elements;
  const [place, printed] = [section.querySelector(".board"), section.querySelector(".printed")];
  const wanted = () => ({ game: game.value, seats: ["Your bot", rival.value], code: code.value });
  let playing = null;
  keepCode(code);
  const board = new Board(place, {
    onPrint: (text) => printed.append(text),
    onBusy: (isBusy) => (stop.disabled = !isBusy),
    // Whoever has changed the form, and asks the bot to try again, means the bot that they now see.
    intercept(action) {
      const isStale = /restart|resume/.test(action) && playing !== JSON.stringify(wanted());
      if (isStale) queueMicrotask(() => form.requestSubmit());
      return isStale;
    },
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    printed.replaceChildren();
    playing = JSON.stringify(wanted());
    board.open(wanted());
    place.scrollIntoView({ block: "nearest" }); // On a phone the board is below the form.
  });
  stop.addEventListener("click", () => board.stop());
  code.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) form.requestSubmit();
    else startIndentedLine(code);
  });
}

// Keeps the visitor's code in their browser. An empty editor brings the example back on the next visit.
function keepCode(editor) {
  const key = `linkstone bot ${new URL(".", location).pathname}`; // Other sites may share the host.
  try {
    editor.value = localStorage.getItem(key) || editor.value;
    editor.addEventListener("input", () => localStorage.setItem(key, editor.value));
  } catch {
    // The browser keeps no data for this site.
  }
}

// Tab is left to move the focus, so a new line indents itself.
function startIndentedLine(editor) {
  const line = editor.value.slice(0, editor.selectionStart).split("\n").at(-1);
  const indent = line.match(/^ */)[0] + (line.trimEnd().endsWith(":") ? "    " : "");
  document.execCommand("insertText", false, `\n${indent}`); // Unlike setRangeText, it can be undone.
}

setUpExpert(document.getElementById("expert"));
setUpBot(document.getElementById("bot"));

// JupyterLab's list of files would fill a phone's screen, so there a notebook opens by itself.
if (matchMedia("(max-width: 760px)").matches) {
  for (const link of document.querySelectorAll("#course li a")) {
    link.setAttribute("href", link.getAttribute("href").replace("/lab/", "/notebooks/"));
  }
}

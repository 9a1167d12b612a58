// Shows the package's own board, and carries its messages to and from Python in a worker.

// How long a bot may go on thinking, once another game is wanted, before its Python is replaced.
const GRACE_MS = 1500;
// Pyodide waits for ever, and reports nothing, if the download of its own code breaks off.
const LOADING = "Loading Python… If this takes more than a minute, reload the page.";

// What the board asks of anywidget's model.
class Model {
  #listeners = new Map();

  constructor(state, send) {
    Object.assign(this, { state, send });
  }

  get(name) {
    return this.state[name];
  }

  on(name, listener) {
    this.#listeners.set(name, listener);
  }

  off(name) {
    this.#listeners.delete(name);
  }

  hear({ scene, content }) {
    if (JSON.stringify(scene) !== JSON.stringify(this.state._scene)) {
      this.state._scene = scene;
      this.#listeners.get("change:_scene")?.();
    }
    this.#listeners.get("msg:custom")?.(content);
  }
}

function element(name, className, text) {
  return Object.assign(document.createElement(name), { className, textContent: text });
}

export class Board {
  #place;
  #onPrint;
  #onBusy;
  #intercept;
  #worker = null;
  #isLoaded = false;
  #unanswered = 0;
  #nextGame = null;
  #grace = null;
  #model = null;
  #removeView = null;

  // `intercept(action)` hears each button of the board first, and returns true to keep it from Python.
  constructor(place, { onPrint = () => {}, onBusy = () => {}, intercept = () => false } = {}) {
    this.#intercept = intercept;
    [this.#place, this.#onPrint, this.#onBusy] = [place, onPrint, onBusy];
  }

  // Starts a game, as soon as Python has answered all that it was asked about the last one.
  open(game) {
    this.#closeView();
    this.#notice(this.#isLoaded ? "Starting…" : LOADING);
    this.#nextGame = game;
    if (this.#unanswered === 0) this.#openNextGame();
    else if (this.#isLoaded) {
      this.#grace ??= setTimeout(() => {
        this.#endWorker();
        this.#openNextGame();
      }, GRACE_MS);
    }
  }

  stop() {
    this.#endWorker();
    this.#nextGame = null;
    this.#notice("Stopped. Press Run to start again.");
  }

  #openNextGame() {
    clearTimeout(this.#grace);
    this.#send({ kind: "open", ...this.#nextGame });
    this.#nextGame = this.#grace = null;
    this.#onBusy(true);
  }

  #send(message) {
    if (this.#worker === null) {
      this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
      this.#worker.onmessage = ({ data }) => this.#receive(data);
      this.#worker.onerror = (event) => {
        event.preventDefault();
        const what = this.#isLoaded ? "Python has stopped." : "Python could not be loaded.";
        this.#endWorker();
        this.#fail(`${what} Try again, or reload the page.\n\n${event.message ?? ""}`);
      };
    }
    this.#unanswered += 1;
    this.#worker.postMessage(message);
  }

  #receive(message) {
    if (message.kind === "loaded") {
      this.#isLoaded = true;
      if (this.#nextGame) this.open(this.#nextGame);
    } else if (message.kind === "done") {
      this.#unanswered -= 1;
      if (this.#nextGame && this.#unanswered === 0) this.#openNextGame();
    } else if (this.#nextGame) return; // It belongs to a game that is no longer wanted.
    else if (message.kind === "opened") this.#show(message.state);
    else if (message.kind === "printed") this.#onPrint(message.text);
    else if (message.kind === "failed") this.#fail(message.text);
    else if (message.kind === "answer") {
      this.#model.hear(message);
      this.#onBusy(message.scene.busy);
    }
  }

  async #show(state) {
    const model = new Model(state, (content) => {
      if (!this.#intercept(content.action)) this.#send({ kind: "board", content });
    });
    this.#model = model;
    const address = URL.createObjectURL(new Blob([state._esm], { type: "text/javascript" }));
    const { default: widget } = await import(address);
    URL.revokeObjectURL(address);
    if (this.#model !== model) return;
    this.#place.replaceChildren(element("style", "", state._css));
    this.#removeView = widget.render({ model, el: this.#place });
  }

  #closeView() {
    this.#removeView?.();
    this.#model = this.#removeView = null;
  }

  #endWorker() {
    clearTimeout(this.#grace);
    this.#closeView();
    this.#worker?.terminate();
    this.#worker = this.#grace = null;
    this.#isLoaded = false;
    this.#unanswered = 0;
    this.#onBusy(false);
  }

  #notice(text) {
    this.#place.replaceChildren(Object.assign(element("p", "notice", text), { role: "status" }));
  }

  #fail(text) {
    this.#place.replaceChildren(Object.assign(element("pre", "failure", text), { role: "alert" }));
    this.#onBusy(false);
  }
}

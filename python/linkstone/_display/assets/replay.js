// Draws the games that _display/games.py describes. It knows no rules: a step only sets cells.
var Linkstone = (() => {
  "use strict";

  // Jupyter hears a key before our elements do, and leaves it alone only if the element in focus has
  // its mark. So each key sets the mark anew: plain keys are ours, and shortcuts are Jupyter's.
  function shareKeys({ target, key, altKey, ctrlKey, metaKey, shiftKey }) {
    if (!target.closest?.(".linkstone")) return;
    const isShortcut = altKey || ctrlKey || metaKey || (shiftKey && key === "Enter");
    target.toggleAttribute("data-lm-suppress-shortcuts", !isShortcut);
  }
  window.addEventListener("keydown", (window.linkstoneKeys ??= shareKeys), true);

  // Strings among the children become text, never markup.
  function element(name, attributes = {}, ...children) {
    const made = document.createElement(name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    made.append(...children);
    return made;
  }

  function button(label, action, attributes = {}) {
    const made = element("button", { type: "button", ...attributes }, label);
    made.addEventListener("click", action);
    return made;
  }

  function spellOut(board, game) {
    let player = board.first;
    return game.steps.map((step) => {
      if (typeof step === "number") {
        step = { name: board.names[step % board.names.length], by: player, set: [[step, player]] };
      }
      player = (step.by % game.players.length) + 1;
      return step;
    });
  }

  function stoneIcon(board, player) {
    const icon = element("span", { class: "ls-icon", "aria-hidden": "true" });
    const stone = board.stones[player - 1];
    if (stone) icon.innerHTML = `<svg viewBox="-17 -17 34 34" text-anchor="middle">${stone}</svg>`;
    else icon.textContent = player;
    return icon;
  }

  // The players' names above a board, which `draw` sets to any point of any game.
  class Board {
    constructor(board) {
      this.board = board;
      this.players = element("div", { class: "ls-players" });
      this.picture = element("div", { class: "ls-board" });
      if (board.svg) {
        this.picture.innerHTML = board.svg;
        this.svg = this.picture.firstElementChild;
        this.layer = this.svg.appendChild(document.createElementNS(this.svg.namespaceURI, "g"));
      }
    }

    centre(cell) {
      const { columns, origin, pitch } = this.board;
      const row = Math.floor(cell / columns);
      return [origin[0] + (cell % columns) * pitch[0] - row * pitch[1], origin[1] - row * pitch[2]];
    }

    at(cell, markup, name = "") {
      const place = `data-cell="${cell}" transform="translate(${this.centre(cell)})"`;
      return `<g ${place} class="${name}">${markup}</g>`;
    }

    // `marks.better` is a cell to point out; `marks.mistake` flags the last move.
    // Returns the last step and who is to move.
    draw(game, ply = game.steps.length, marks = {}) {
      const steps = spellOut(this.board, game);
      const [last, atEnd] = [steps[ply - 1], ply === steps.length];
      const next = atEnd ? game.next : steps[ply].by;
      const active = atEnd && game.result ? game.winner : next;
      const names = game.players.map((name, index) => {
        const attributes = { class: index + 1 === active ? "ls-active" : "", title: name };
        const label = element("span", {}, name);
        return element("span", attributes, stoneIcon(this.board, index + 1), label);
      });
      this.players.replaceChildren(...names);
      if (this.svg) this.drawStones(steps.slice(0, ply), atEnd ? game.line : [], marks);
      else this.picture.replaceChildren(element("pre", {}, (last ?? this.board).text));
      return { last, next };
    }

    drawStones(steps, line, { better = null, mistake = false }) {
      const cells = [...this.board.cells];
      for (const step of steps) for (const [cell, player] of step.set) cells[cell] = player;
      let markup = "";
      if (line.length) {
        const points = [line[0], ...line].map((cell) => this.centre(cell)).join(" ");
        markup += `<polyline class="ls-win" points="${points}"/>`;
      }
      cells.forEach((player, cell) => {
        if (player) markup += this.at(cell, this.board.stones[player - 1], `ls-stone ls-p${player}`);
      });
      const [last] = steps.at(-1)?.set.find(([, player]) => player) ?? [];
      if (last !== undefined && !line.length) {
        markup += this.at(last, '<circle r="17.5"/>', mistake ? "ls-last ls-mistake" : "ls-last");
        const badge = '<circle cx="14" cy="-14" r="9"/><text x="14" y="-9.5">?</text>';
        if (mistake) markup += this.at(last, badge, "ls-badge");
      }
      if (better !== null) {
        markup += this.at(better, '<circle r="15"/><path d="M-7 0l5 5 9-10"/>', "ls-better");
      }
      this.layer.innerHTML = markup;
    }
  }

  // Fills `host` with a game that can be stepped through, and returns `go(ply)`.
  // `annotate(ply)` may return the marks for `Board.draw`.
  function replay(host, board, game, { ply = game.steps.length, annotate = () => ({}) } = {}) {
    const total = game.steps.length;
    const view = new Board(board);
    const status = element("div", { class: "ls-status", "aria-live": "polite" });
    const slider = element("input", { type: "range", min: 0, max: total, "aria-label": "Move" });
    const step = (label, sign, to) => button(sign, () => go(to()), { "aria-label": label });
    const controls = element(
      "div",
      { class: "ls-controls" },
      step("First move", "«", () => 0),
      step("Previous move", "‹", () => ply - 1),
      slider,
      step("Next move", "›", () => ply + 1),
      step("Last move", "»", () => total),
    );

    function go(to) {
      slider.value = ply = Math.max(0, Math.min(total, to));
      const { last } = view.draw(game, ply, annotate(ply));
      const mover = ply <= game.opening ? "The opening" : last && game.players[last.by - 1];
      const words = last ? `${mover} played ${last.name}` : "Start";
      const ending = ply === total && game.result;
      status.replaceChildren(
        element("span", {}, ending ? element("b", {}, ending) : words),
        element("span", { class: "ls-count" }, `${ply} / ${total}`),
      );
    }

    slider.addEventListener("input", () => go(Number(slider.value)));
    const card = element("div", { class: "ls-card", tabindex: 0 });
    card.append(view.players, view.picture, status, controls);
    card.addEventListener("keydown", (event) => {
      const to = { ArrowLeft: ply - 1, ArrowRight: ply + 1, Home: 0, End: total }[event.key];
      if (to === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation();
      go(to);
    });
    host.classList.add("linkstone");
    host.replaceChildren(card);
    go(ply);
    return go;
  }

  return { element, button, Board, replay };
})();

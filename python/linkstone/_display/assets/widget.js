// The clickable board, after replay.js. Python judges each click, and answers with a scene.
const { element, button, Board } = Linkstone;

const POLL_MS = 100;
const PATIENCE_MS = 3000;
const SAVED_CHECK_MS = 500;
const SILENCE = "Python does not answer. Unless another cell is running, run this cell again.";

// One target for each column, or for each cell where those are the moves.
function targetsMarkup(view) {
  const { hex, cell_moves, names, pitch, cells } = view.board;
  return names.map((name, move) => {
    const common = `class="ls-target" role="button" tabindex="-1" data-move="${move}"`;
    const [x, y] = view.centre(move);
    if (hex) {
      const shape = `d="M${x} ${y - 23}l20 11v24l-20 11-20-11v-24z"`;
      return `<path ${common} aria-label="${name}" ${shape}/>`;
    }
    const top = (cell_moves ? y : view.centre(cells.length - 1)[1]) - 24;
    const shape = `x="${x - 20}" y="${top}" width="${pitch[0]}" height="${y + 24 - top}" rx="14"`;
    return `<rect ${common} aria-label="${cell_moves ? "" : "Column "}${name}" ${shape}/>`;
  });
}

// Lays the targets over the board, and returns a function that redraws the stone to come.
function addTargets(view, scene, play) {
  const { board, svg } = view;
  svg.setAttribute("role", "group");
  svg.insertAdjacentHTML("beforeend", `<g class="ls-ghost"/><g>${targetsMarkup(view).join("")}</g>`);
  const group = svg.lastElementChild;
  const [ghost, targets] = [group.previousElementSibling, [...group.children]];
  const moveOf = (event) => Number(event.target.dataset.move);
  const width = board.columns;
  const height = targets.length / width;
  let pointed = null;

  function point(move = pointed) {
    pointed = move;
    const { cells, game, hint } = scene();
    const visible = move in cells && move !== hint;
    ghost.innerHTML = visible ? view.at(cells[move], board.stones[game.next - 1]) : "";
  }

  // Tab stops at one target alone, and the arrow keys move on from there.
  let stop = targets[Math.floor(height / 2) * width + Math.floor(width / 2)];
  stop.tabIndex = 0;
  function focus(move) {
    stop.tabIndex = -1;
    stop = targets[move];
    stop.tabIndex = 0;
    stop.focus({ preventScroll: true });
  }

  group.addEventListener("pointerover", (event) => point(moveOf(event)));
  group.addEventListener("pointerleave", () => point(null));
  view.picture.addEventListener("focusout", () => point(null));
  group.addEventListener("click", (event) => {
    focus(moveOf(event));
    if (event.detail < 2) play(moveOf(event)); // A double click is one move.
  });
  group.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const [move, key] = [moveOf(event), event.key];
    const arrow = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, 0], ArrowDown: [-1, 0] }[key];
    if (arrow) {
      const within = (value, count) => Math.max(0, Math.min(count - 1, value));
      const row = within(Math.floor(move / width) + arrow[0], height);
      const next = row * width + within((move % width) + arrow[1], width);
      focus(next);
      point(next);
    } else if (key === "Enter" || key === " ") {
      if (!event.repeat) play(move);
    } else if (width <= 10 && board.names.includes(key)) {
      focus(Number(key));
      if (!event.repeat) play(Number(key));
    } else return;
    event.preventDefault();
    event.stopPropagation();
  });
  return point;
}

// Shows each player's bank beside their name. Python keeps the time: this only counts it down.
function addClocks(view, scene) {
  let began = null; // When the clock of the player to move was started, if it is running.
  let stoppedAt = null; // When they clicked a move that Python has yet to answer.
  const running = () => (began === null ? null : ((stoppedAt ?? performance.now()) - began) / 1000);
  function secondsLeft(seat) {
    const { clocks, game, free_seconds } = scene();
    const spent = game.next === seat + 1 ? (running() ?? 0) : 0;
    return Math.max(0, clocks[seat] - Math.max(0, spent - free_seconds));
  }
  function tick() {
    view.players.querySelectorAll(".ls-clock").forEach((face, seat) => {
      const left = secondsLeft(seat);
      const whole = Math.ceil(left);
      const minutes = `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
      face.textContent = left < 10 ? left.toFixed(1) : minutes;
      face.classList.toggle("ls-low", left < 10);
    });
  }
  function run(seconds) {
    began = seconds === null ? null : performance.now() - 1000 * seconds;
    stoppedAt = null;
    tick();
  }
  function redraw() {
    scene().clocks.forEach((_, seat) => {
      view.players.children[seat].append(element("b", { class: "ls-clock", role: "timer" }));
    });
    run(null);
  }
  const timer = scene().clocks.length ? setInterval(tick, 100) : null;
  const hasRunOut = () => began !== null && secondsLeft(scene().game.next - 1) === 0;
  const hold = () => (stoppedAt ??= performance.now());
  return { redraw, run, running, hold, hasRunOut, stop: () => clearInterval(timer) };
}

// A reload cuts Python's link to the picture that a saved notebook keeps. This says so in `note`.
function watchSavedPicture(id, scene, note) {
  let [variable, wasBehind] = [null, false];
  const timer = setInterval(() => {
    const has = (selector) => document.querySelector(selector) !== null;
    const isBehind = has(`.${id}`) && !has(`.${id}.ls-turn-${scene().turn}`);
    const remedy = variable ? `run a new cell that holds just ${variable}` : "show it in a new cell";
    const words = `Saving the notebook now would keep an earlier position. To keep this game, ${remedy}.`;
    const shown = isBehind && wasBehind ? words : ""; // A new picture takes a moment to arrive.
    if (note.textContent !== shown) note.textContent = shown;
    wasBehind = isBehind;
  }, SAVED_CHECK_MS);
  return { setVariable: (name) => (variable = name), stop: () => clearInterval(timer) };
}

// Python speaks only when spoken to, so this polls for as long as `isWaiting()`.
// Each message gets an answer, and `onSilence` is called if that does not come.
function connect(model, { isWaiting, running, onAnswer, onSilence }) {
  let isAsking = false;
  let alarm = null;
  let next = null;
  function send(action, move) {
    const { turn, busy, polls_block } = model.get("_scene");
    isAsking = true;
    // Without threads, the answer to a poll takes as long as the bot thinks.
    if (!(action === "poll" && busy && polls_block)) alarm ??= setTimeout(onSilence, PATIENCE_MS);
    try {
      model.send({ action, move, turn, seconds: running() });
    } catch {
      onSilence(); // Jupyter knows that the kernel has gone.
    }
  }
  function pollSoon() {
    next = setTimeout(() => (!isAsking && isWaiting() ? send("poll") : pollSoon()), POLL_MS);
  }
  function hush() {
    clearTimeout(next);
    clearTimeout(alarm);
    alarm = null;
  }
  function hear(answer) {
    hush();
    isAsking = false;
    onAnswer(answer);
    pollSoon();
  }
  const poll = () => send("poll");
  function close() {
    hush();
    model.off("msg:custom", hear);
    model.off("comm_live_update", poll);
  }
  model.on("msg:custom", hear);
  model.on("comm_live_update", poll); // Jupyter has lost the kernel, or found it again.
  return { send, close };
}

function render({ model, el }) {
  const scene = () => model.get("_scene");
  const view = new Board(model.get("_board"));
  const point = view.svg ? addTargets(view, scene, play) : () => {};
  const clocks = addClocks(view, scene);
  const unsaved = element("div", { class: "ls-unsaved", "aria-live": "polite" });
  const saved = watchSavedPicture(view.board.saved_id, scene, unsaved);
  const status = element("div", { class: "ls-status", role: "status" });
  const choices = element("div", { class: "ls-controls ls-choices" });
  const error = element("pre", { class: "ls-error", role: "alert" });
  // A double click is one click.
  const control = (label, action) => button(label, (event) => event.detail < 2 && action());
  const [undo, restart, hint, resign, resume] = ["Undo", "Restart", "Hint", "Resign", "Resume"].map(
    (label) => control(label, () => send(label.toLowerCase())),
  );
  const controls = element("div", { class: "ls-controls" }, undo, restart, hint, resign);
  const card = element("div", { class: "ls-card" });
  // All that comes, goes or grows is below the controls, so that they stay under the pointer.
  card.append(view.players, view.picture, controls, status, choices, unsaved);

  function play(move) {
    if (scene().phase === "person") clocks.hold();
    send("move", move);
  }

  function showStatus(isSilent) {
    const words = isSilent ? SILENCE : scene().status;
    if (status.textContent !== words) status.textContent = words; // Or it is read aloud again.
    card.classList.toggle("ls-silent", isSilent);
  }

  const { send, close } = connect(model, {
    isWaiting: () => scene().busy || clocks.hasRunOut(),
    running: clocks.running,
    onAnswer({ running_for, variable }) {
      saved.setVariable(variable);
      showStatus(false);
      clocks.run(running_for);
    },
    onSilence: () => showStatus(true),
  });

  function draw() {
    const now = scene();
    // A game that is shown as text may have positions of several heights.
    if (!view.svg) view.picture.style.minHeight = `${view.picture.offsetHeight}px`;
    view.draw(now.game, undefined, { better: now.cells[now.hint] ?? null });
    point();
    clocks.redraw();
    Object.assign(card.dataset, { phase: now.phase, ply: now.game.steps.length });
    showStatus(false);
    error.textContent = now.error;
    const moves = now.buttons.map(([move, name]) => control(name, () => play(move)));
    choices.replaceChildren(...(now.phase === "paused" ? [resume] : moves));
    undo.disabled = !now.can_undo;
    hint.disabled = resign.disabled = now.phase !== "person";
    resign.hidden = !now.can_resign;
  }

  // The picture that a saved notebook keeps is out of sight for as long as the board is there.
  const cover = element("style", {}, `.${view.board.saved_id} { display: none; }`);
  el.append(element("div", { class: "linkstone ls-live mathjax_ignore" }, card, error, cover));
  model.on("change:_scene", draw);
  draw();
  send("poll");
  return () => {
    model.off("change:_scene", draw);
    clocks.stop();
    saved.stop();
    close();
  };
}

export default { render };

"use strict";

// Words are played from a little before their logged start, which may be late.
const LEAD_IN_MS = 300;
// How far the keys move along a waveform.
const KEY_STEPS_MS = { ArrowLeft: -2000, ArrowDown: -2000, ArrowRight: 2000, ArrowUp: 2000, PageDown: -10000, PageUp: 10000 };
// Where a tape's WAV header, as `sound.rs` writes it, has its channels and its rate, and where it ends.
const [CHANNELS_AT, RATE_AT, SAMPLES_AT] = [22, 24, 46];
const VOICE_WORDS = { both: "", agent: " only the agent", caller: " only the caller" };

// One element plays everything, since a phone will not play two at once.
const output = document.body.appendChild(Object.assign(new Audio(), { id: "output" }));
// The player that `output` was last loaded for.
let current = null;

const spanOf = (element) => ({ from: Number(element.dataset.fromMs), to: Number(element.dataset.toMs) });
const contains = (span, ms) => span.from <= ms && ms < span.to;

function clock(ms) {
  const seconds = Math.floor(Math.max(0, ms) / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const twoDigits = (number) => String(number).padStart(2, "0");
  return `${hours > 0 ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(seconds % 60)}`;
}

// The 16-bit value of each mu-law code, by ITU-T G.711.
const MU_LAW = Int16Array.from({ length: 256 }, (_, code) => {
  const bits = ~code;
  const size = ((((bits & 0x0f) << 3) + 0x84) << ((bits >> 4) & 0x07)) - 0x84;
  return bits & 0x80 ? -size : size;
});

// One voice or both, over `span` of a tape, as a WAV file of 16-bit samples.
function cut(tape, span, voice) {
  const bytes = atob(tape.querySelector("audio").getAttribute("src").split(",")[1]);
  const byteAt = (place) => bytes.charCodeAt(place);
  const [channels, rateHz] = [byteAt(CHANNELS_AT), byteAt(RATE_AT) + 256 * byteAt(RATE_AT + 1)];
  const frameAt = (ms) => Math.round(((ms - spanOf(tape).from) * rateHz) / 1000);
  const [first, end] = [frameAt(span.from), frameAt(span.to)];
  if (!(bytes.length >= SAMPLES_AT + end * channels && rateHz > 0)) throw new Error("the page's audio is damaged");

  // The caller has the first of two channels. On a mix, one voice is the stretches in which it speaks.
  const wanted = channels === 1 ? [0] : { both: [0, 1], caller: [0], agent: [1] }[voice];
  const stretches = JSON.parse(tape.dataset.voicesMs ?? "{}")[voice] ?? [[span.from, span.to]];
  const samples = new Int16Array(end - first);
  for (const [from, to] of stretches) {
    for (let frame = Math.max(first, frameAt(from)), last = Math.min(end, frameAt(to)); frame < last; frame++) {
      let sum = 0;
      for (const channel of wanted) sum += MU_LAW[byteAt(SAMPLES_AT + frame * channels + channel)];
      samples[frame - first] = Math.max(-32768, Math.min(32767, sum));
    }
  }
  const [shorts, longs] = [(...values) => Uint16Array.from(values), (...values) => Uint32Array.from(values)];
  const format = ["fmt ", longs(16), shorts(1, 1), longs(rateHz, rateHz * 2), shorts(2, 16)];
  const parts = ["RIFF", longs(36 + samples.byteLength), "WAVE", ...format, "data", longs(samples.byteLength), samples];
  return new Blob(parts, { type: "audio/wav" });
}

class Player {
  constructor(excerpt) {
    const part = (selector) => excerpt.querySelector(selector);
    this.span = spanOf(excerpt);
    this.tapes = [...document.querySelectorAll(`.tape[data-tapes="${excerpt.dataset.tapes}"]`)];
    this.lines = [...excerpt.querySelectorAll(".turn[data-from-ms]")];
    this.voiceButtons = [...excerpt.querySelectorAll("[data-voice]")];
    [this.button, this.status, this.failure] = [part(".play"), part(".status"), part(".failure")];
    [this.lanes, this.playhead] = [part(".lanes"), part(".playhead")];
    this.voice = "both";
    // The place on the call's clock, or null before anything is played and after the end.
    this.atMs = null;
    // The span that `output` holds for this player.
    this.loaded = null;

    this.button.addEventListener("click", () => this.toggle());
    this.voiceButtons.forEach((button) => button.addEventListener("click", () => this.hear(button.dataset.voice)));
    this.lines.forEach((line) => this.makeLinePlay(line));
    this.makeWaveformSeek();
    part(".controls").hidden = false;
    excerpt.classList.add("playable");
    this.show();
  }

  get isPlaying() {
    return current === this && !output.paused;
  }

  makeLinePlay(line) {
    const time = line.querySelector("time");
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.setAttribute("aria-label", `Play or pause the ${line.dataset.speaker} at ${time.textContent}`);
    time.replaceWith(button);
    button.append(time);
    line.addEventListener("click", (click) => {
      const isSelectingText = !button.contains(click.target) && !getSelection().isCollapsed;
      if (isSelectingText) return;
      if (this.isPlaying && line.hasAttribute("aria-current")) return output.pause();
      if (this.voice !== line.dataset.speaker) this.voice = "both";
      // A line from elsewhere in the call is played alone.
      const own = spanOf(line);
      const isInside = this.span.from <= own.from && own.to <= this.span.to;
      this.play(own.from, isInside ? this.span : own, LEAD_IN_MS);
    });
  }

  makeWaveformSeek() {
    const { from, to } = this.span;
    const slider = { role: "slider", tabindex: 0, "aria-label": "Place in the call", "aria-valuemin": from, "aria-valuemax": to };
    for (const [name, value] of Object.entries(slider)) this.lanes.setAttribute(name, value);
    this.lanes.addEventListener("click", (click) => {
      const box = this.lanes.getBoundingClientRect();
      this.play(from + ((click.clientX - box.left) / box.width) * (to - from));
    });
    this.lanes.addEventListener("keydown", (press) => {
      const stepMs = { ...KEY_STEPS_MS, Home: -Infinity, End: Infinity }[press.key];
      const toggles = press.key === " " || press.key === "Enter";
      if (press.altKey || press.ctrlKey || press.metaKey || !(toggles || stepMs)) return;
      press.preventDefault();
      if (toggles) return this.toggle();
      this.atMs = Math.max(from, Math.min(to - 1, (this.atMs ?? from) + stepMs));
      if (this.isPlaying) this.play(this.atMs);
      this.show();
    });
  }

  toggle() {
    if (this.isPlaying) output.pause();
    else this.resume();
  }

  resume() {
    const atMs = this.atMs ?? this.span.from;
    this.play(atMs, this.loaded && !contains(this.span, atMs) ? this.loaded : this.span);
  }

  hear(voice) {
    this.voice = voice;
    this.resume();
  }

  // Plays from `atMs`, or from the next audio that the page has, to the end of `within`.
  play(atMs, within = this.span, leadInMs = 0) {
    const tape = this.tapes.find((it) => spanOf(it).to > atMs) ?? this.tapes[0];
    const span = { from: Math.max(within.from, spanOf(tape).from), to: Math.min(within.to, spanOf(tape).to) };
    const previous = current;
    output.pause();
    [current, this.loaded] = [this, span];
    this.atMs = contains(span, atMs) ? Math.max(span.from, atMs - leadInMs) : span.from;
    this.failure.textContent = "";
    previous?.show();
    try {
      URL.revokeObjectURL(output.src);
      output.src = URL.createObjectURL(cut(tape, span, this.voice));
      output.currentTime = (this.atMs - span.from) / 1000;
      // An abort only means that something else was asked for before this had begun.
      output.play().catch((error) => error.name === "AbortError" || this.fail(error));
    } catch (error) {
      this.fail(error);
    }
    this.show();
  }

  fail(error) {
    output.pause();
    const cause = error.message ? ` (${error.message.replace(/\.$/, "")})` : "";
    this.failure.textContent = `The audio could not be played${cause}. Check the sound device, or open this file in another browser.`;
    this.show();
  }

  follow() {
    if (output.ended) this.atMs = null;
    else if (this.isPlaying && output.readyState > 0 && !output.seeking) this.atMs = this.loaded.from + output.currentTime * 1000;
    this.show();
  }

  show() {
    const { atMs, isPlaying, span } = this;
    const isPlaced = atMs !== null && !this.failure.textContent;
    // A live region is read aloud whenever it is written, so it has no running time and is written only on a change.
    const write = (element, text) => element.textContent === text || (element.textContent = text);
    write(this.button, isPlaying ? "Pause" : "Play");
    write(this.status, isPlaying ? `Playing${VOICE_WORDS[this.voice]}` : isPlaced ? `Paused at ${clock(atMs)}` : "");
    this.status.dataset.clock = isPlaying ? clock(atMs) : "";
    this.button.classList.toggle("playing", isPlaying);
    this.voiceButtons.forEach((button) => button.setAttribute("aria-pressed", button.dataset.voice === this.voice));
    this.lanes.dataset.hears = this.voice;
    this.lanes.setAttribute("aria-valuenow", Math.round(atMs ?? span.from));
    this.lanes.setAttribute("aria-valuetext", clock(atMs ?? span.from));
    this.playhead.hidden = !isPlaced || !contains(span, atMs);
    this.playhead.style.left = `${((atMs - span.from) * 100) / (span.to - span.from)}%`;
    for (const line of this.lines) {
      const { from, to } = spanOf(line);
      const isHeard = this.voice === "both" || this.voice === line.dataset.speaker;
      if (isPlaced && isHeard && contains({ from: from - LEAD_IN_MS, to }, atMs)) line.setAttribute("aria-current", "true");
      else line.removeAttribute("aria-current");
    }
  }
}

let frame = 0;
function followEachFrame() {
  cancelAnimationFrame(frame);
  current?.follow();
  if (!output.paused) frame = requestAnimationFrame(followEachFrame);
}
for (const event of ["play", "pause", "ended", "timeupdate"]) output.addEventListener(event, followEachFrame);
output.addEventListener("error", () => current?.fail(output.error));

// Paper cannot be clicked, so every closed section is opened for it.
const openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint.push(...document.querySelectorAll("details:not([open])"));
  openedForPrint.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => openedForPrint.splice(0).forEach((details) => (details.open = false)));

document.querySelectorAll(".excerpt[data-tapes]").forEach((excerpt) => new Player(excerpt));
document.querySelectorAll(".tape").forEach((tape) => (tape.hidden = true));

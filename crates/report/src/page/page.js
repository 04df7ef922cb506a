"use strict";

// Words are played from a little before their logged start, which may be late.
const LEAD_IN_MS = 300;

function stopAll() {
  for (const audio of document.querySelectorAll("audio")) audio.pause();
}

function makePlayable(excerpt) {
  const tracks = [...excerpt.querySelectorAll("audio")];
  if (tracks.length === 0) return;
  const startMs = Number(excerpt.dataset.startMs);
  const lengthMs = Number(excerpt.dataset.lengthMs);
  const lanes = excerpt.querySelector(".lanes");
  const playhead = excerpt.querySelector(".playhead");

  // A channel that has no track of its own, such as "both" or a speaker on a mix, plays them all.
  function play(channel, fromMs) {
    stopAll();
    const own = tracks.filter((track) => track.dataset.channel === channel);
    for (const track of own.length > 0 ? own : tracks) {
      track.currentTime = Math.max(0, fromMs) / 1000;
      // The promise is rejected when another click stops the track before it has begun.
      track.play().catch(() => {});
    }
  }

  function followPlayback() {
    const playing = tracks.find((track) => !track.paused);
    playhead.hidden = !playing;
    if (!playing) return;
    playhead.style.left = `${(playing.currentTime * 1000 * 100) / lengthMs}%`;
    requestAnimationFrame(followPlayback);
  }

  for (const track of tracks) {
    track.controls = false;
    track.addEventListener("play", followPlayback);
  }
  for (const button of excerpt.querySelectorAll("[data-play]")) {
    button.addEventListener("click", () => play(button.dataset.play, 0));
  }
  excerpt.querySelector("[data-stop]").addEventListener("click", stopAll);
  for (const turn of excerpt.querySelectorAll(".turn")) {
    turn.addEventListener("click", () => play(turn.dataset.speaker, Number(turn.dataset.atMs) - startMs - LEAD_IN_MS));
  }
  lanes.addEventListener("click", (click) => {
    const box = lanes.getBoundingClientRect();
    play("both", ((click.clientX - box.left) / box.width) * lengthMs);
  });
  excerpt.querySelector(".buttons").hidden = false;
  excerpt.classList.add("playable");
}

document.querySelectorAll(".excerpt").forEach(makePlayable);

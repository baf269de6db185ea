// Playing the tracks together. Each has its own clock: `(time - start) * (1 + drift)` in seconds.
const tracks = [...document.querySelectorAll("audio")].map((audio, n) => ({ audio, start: data.sounds[n][0], drift: data.sounds[n][1] }));
const player = { time: null, playing: false, until: last, since: 0 };

function listen(from, until = last) {
  if (!tracks.length) return;
  stopListening();
  Object.assign(player, { time: from, playing: true, until, since: performance.now() });
  byId("play").textContent = "Pause";
  followSound();
}

function stopListening() {
  player.playing = false;
  for (const { audio } of tracks) audio.pause();
  if (tracks.length) byId("play").textContent = "Play";
}

// The first track that is sounding keeps the time. One that starts later joins in when its turn comes.
function followSound() {
  const lead = tracks.find(({ audio }) => !audio.paused), now = performance.now();
  player.time = lead ? 1000 * (lead.audio.currentTime / (1 + lead.drift) + lead.start) : player.time + now - player.since;
  player.since = now;
  if (player.time >= player.until) return stopListening();
  for (const { audio, start, drift } of tracks) {
    const own = (player.time / 1000 - start) * (1 + drift);
    if (audio.error || own < 0 || own >= audio.duration - 0.1) continue;
    if (audio.paused || (!audio.seeking && Math.abs(audio.currentTime - own) > 0.25)) audio.currentTime = own;
    if (audio.paused) audio.play().catch((error) => error.name === "NotAllowedError" && stopListening());
  }
  if (tracks.some(({ audio }) => audio.error)) byId("unplayable").hidden = false;
  if (tracks.every(({ audio }) => audio.error)) stopListening();
}

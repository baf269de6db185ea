// Playing the tracks together. Each has its own clock, which is `(time - start) * (1 + drift)` seconds in each stretch between its jumps.
const tracks = [...document.querySelectorAll("audio")].map((audio, n) => ({ audio, stretches: stretchesOf(...data.sounds[n]), playing: null }));
const player = { time: null, playing: false, until: last, since: 0 };

function stretchesOf(start, drift, ...jumps) {
  const stretches = [{ begin: -Infinity, end: Infinity, start, drift }];
  for (const [time, lost, drift] of jumps) {
    const before = Object.assign(stretches.at(-1), { end: time });
    const begin = time + Math.max(lost, 0), own = ownTime(before, time) + Math.max(-lost, 0);
    stretches.push({ begin, end: Infinity, start: begin - own / (1 + drift), drift });
  }
  return stretches;
}

function ownTime({ start, drift }, time) {
  return (time - start) * (1 + drift);
}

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

// The first track that is sounding keeps the time. One that starts later, or lost some sound, joins in when its turn comes.
function followSound() {
  const lead = tracks.find(({ audio }) => !audio.paused), now = performance.now();
  player.time = lead ? 1000 * (lead.audio.currentTime / (1 + lead.playing.drift) + lead.playing.start) : player.time + now - player.since;
  player.since = now;
  if (player.time >= player.until) return stopListening();
  for (const track of tracks) {
    const { audio, stretches } = track, time = player.time / 1000;
    const stretch = stretches.find(({ end }) => time < end), own = ownTime(stretch, time);
    if (time < stretch.begin) audio.pause();
    if (audio.error || time < stretch.begin || own < 0 || own >= audio.duration - 0.1) continue;
    // A jump is followed however short it is.
    const tolerance = stretch === track.playing ? 0.25 : 0.03;
    if (audio.paused || (!audio.seeking && Math.abs(audio.currentTime - own) > tolerance)) audio.currentTime = own;
    track.playing = stretch;
    if (audio.paused) audio.play().catch((error) => error.name === "NotAllowedError" && stopListening());
  }
  if (tracks.some(({ audio }) => audio.error)) byId("unplayable").hidden = false;
  if (tracks.every(({ audio }) => audio.error)) stopListening();
}

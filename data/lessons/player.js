// The playhead and its controls. Times are frames, and need not be whole.
//
// A motion has `cues`: one for each sign, point or spelled word, from its `start` to its `end`.
// One that is put together from pieces of its tracks has `at`, which gives the pose of a frame.

const REST_SECONDS = 0.5; // before a repeat, so that its beginning can be told from the end

const between = (frame) => [Math.floor(frame), Math.ceil(frame), frame % 1];

class Player {
  motion = null;
  frame = 0;
  playing = false;
  focus = "body";
  #once = false; // whether it stops at its end, whatever is to be repeated
  #repeated = 0; // which cue "Repeat this sign" means
  #chosen = false; // whether the learner picked that cue, and not the playhead
  #untouched = false; // whether it shows the still that it opened with
  #rested = 0;
  #lastTick = null;
  #asked = false;

  constructor(THREE, signer, hand) {
    this.signer = signer;
    this.stage = new Stage(THREE, $("signer"), signer, hand, () => this.#askToDraw());
    this.glosses = new Glosses((cue) => this.#choose(cue));
    $("play").onclick = () => {
      this.setPlaying(!this.playing);
      if (!this.playing) this.seek(this.frame); // the sign at which it is paused is the one meant
    };
    $("back").onclick = () => this.step(-1);
    $("on").onclick = () => this.step(1);
    $("frame").oninput = () => {
      const frame = $("frame").valueAsNumber;
      this.setPlaying(false);
      this.seek(frame);
    };
    $("repeat").onchange = () => {
      if (this.#chosen && $("repeat").value === "sign") this.#choose(this.motion.cues[this.#repeated]);
      else this.seek(this.frame);
    };
    $("zoom-in").onclick = () => this.stage.zoom(1.25);
    $("zoom-out").onclick = () => this.stage.zoom(0.8);
    $("mirror").onclick = () => {
      const mirrored = $("mirrored").hidden;
      $("mirrored").hidden = !mirrored;
      $("mirror").setAttribute("aria-pressed", mirrored);
      this.stage.setMirrored(mirrored);
    };
    onChoice("angle", (angle) => this.stage.glideTo(angle));
    onChoice("focus", (focus) => this.lookAt(focus));
  }

  /** Show nothing, so that no sign is ever seen under the name of another. */
  clear() {
    this.motion = null;
    $("signer").style.opacity = 0;
    this.#chosen = false;
    this.glosses.show([]);
    $("counter").replaceChildren();
    $("frame").removeAttribute("aria-valuetext");
    if ($("repeat").value === "sign") $("repeat").value = "all";
  }

  /** The glosses of a `secret` motion are not shown until `reveal`. */
  show(motion, { secret = false, once = false, mouthing = true } = {}) {
    this.motion = motion;
    this.#once = once;
    this.setMouthing(mouthing);
    this.glosses.show(secret ? [] : motion.cues);
    $("frame").max = motion.last;
    $("controls").disabled = false;
    // A learner who asks for less motion gets a still of the first sign, and starts it at will.
    const [{ start, end }] = motion.cues;
    this.seek(LESS_MOTION.matches ? Math.round((start + end) / 2) : 0);
    this.setPlaying(!LESS_MOTION.matches);
    this.#untouched = LESS_MOTION.matches;
  }

  /** A word whose lips form a spoken word has `unmouthed` tracks, which take the place of some. */
  setMouthing(mouthing) {
    if (!this.motion) return;
    const { tracks, unmouthed = [] } = this.motion;
    const all = mouthing ? tracks : [...tracks, ...unmouthed];
    const latest = new Map(all.map((track) => [track.slice(0, 2).join(), track]));
    this.signer.perform([...latest.values()].filter(([, , step]) => step));
    this.#askToDraw();
  }

  reveal() {
    if (!this.motion) return;
    this.glosses.show(this.motion.cues);
    this.#showFrame();
  }

  #choose(cue) {
    this.seek(cue.start);
    this.#chosen = true;
    this.glosses.choose(cue);
  }

  setPlaying(playing) {
    if (!this.motion) return;
    this.playing = playing;
    this.#lastTick = null;
    const [first, last] = this.#stretch;
    if (!playing) this.frame = Math.round(this.frame);
    else if (this.#untouched || this.frame < first || this.frame >= last) this.frame = first;
    this.#untouched = false;
    $("play").setAttribute("aria-label", label(playing ? "pause" : "play"));
    $("play")
      .querySelector("use")
      .setAttribute("href", playing ? "#icon-pause" : "#icon-play");
    this.#showFrame();
  }

  seek(frame) {
    if (!this.motion) return;
    this.frame = Math.min(Math.max(frame, 0), this.motion.last);
    this.#repeated = this.#cueIndex;
    this.#chosen = this.#untouched = false;
    this.glosses.choose(null);
    this.#rested = 0;
    this.#showFrame();
  }

  /** Of the cue that has begun last, or else of the first. */
  get #cueIndex() {
    const index = this.motion.cues.findLastIndex((cue) => cue.start <= this.frame);
    return Math.max(index, 0);
  }

  step(frames) {
    this.setPlaying(false);
    this.seek(this.frame + frames);
  }

  lookAt(focus) {
    this.focus = focus;
    showChoice("focus", focus);
    this.stage.glideTo();
  }

  /** The first and the last frame that are played. */
  get #stretch() {
    const { start, end } = this.motion.cues[this.#repeated];
    return $("repeat").value === "sign" ? [start, end] : [0, this.motion.last];
  }

  #advance(seconds) {
    const [first, last] = this.#stretch;
    const frame = this.frame + seconds * this.motion.fps * Number($("speed").value);
    this.frame = Math.min(Math.max(frame, first), last);
    if (frame >= last) {
      this.#rested += seconds;
      if (this.#once || $("repeat").value === "off") this.setPlaying(false);
      else if (this.#rested > REST_SECONDS) [this.frame, this.#rested] = [first, 0];
    }
    this.#showFrame();
  }

  #showFrame() {
    const frame = Math.round(this.frame);
    const gloss = this.glosses.mark(frame);
    const place = label("frame_of", frame + 1, this.motion.last + 1);
    $("counter").textContent = this.playing ? "" : place;
    $("frame").value = frame;
    $("frame").setAttribute("aria-valuetext", `${place} ${gloss}`);
    this.#askToDraw();
  }

  /** Where the hands are. The view is still during a sign, so that its movement shows. */
  get #closer() {
    const [cue, next = cue] = this.motion.cues.slice(this.#cueIndex);
    const share = eased((this.frame - cue.end) / Math.max(next.start - cue.end, 1));
    const along = Math.min(Math.max(this.frame - cue.start, 0), cue.path.length - 1);
    const hand = mixed(cue.path[Math.floor(along)], cue.path[Math.ceil(along)], along % 1);
    return {
      hands: mixed(cue.view, next.view, share),
      hand: mixed(hand, next.path[0], next === cue ? 0 : share),
    };
  }

  /** Nothing is drawn while nothing changes, which spares a phone's battery. */
  #askToDraw() {
    if (this.#asked) return;
    this.#asked = true;
    requestAnimationFrame((now) => {
      this.#asked = false;
      if (!this.motion) return;
      // After a stall, such as in a hidden tab, go on from where it stopped.
      if (this.playing) this.#advance(Math.min((now - (this.#lastTick ?? now)) / 1000, 0.25));
      this.#lastTick = now;
      const { at = between, views } = this.motion;
      const closer = this.#closer;
      this.signer.pose(...at(this.frame));
      this.stage.draw(views[this.focus] ?? closer.hands, this.focus !== "face" && closer);
      $("signer").style.opacity = 1;
    });
  }
}

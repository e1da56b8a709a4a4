// Put a motion on the stage, and tell the learner why if that takes long or fails.

const PATIENCE_MILLISECONDS = 300; // before the page says that it is loading
const LONG_MILLISECONDS = 10_000; // before it says what may be wrong

let player;
let playerStarted;
let awaitsViewer = false; // whether that is still to come from the internet
let latestRequest = 0;

async function startPlayer({ library, character, hand }) {
  awaitsViewer = !library.bundle;
  const viewer = loadLibrary(library).finally(() => (awaitsViewer = false));
  const [THREE, data] = await Promise.all([viewer, loadData(character)]);
  player = new Player(THREE, await Signer.of(THREE, data), hand);
}

/** Empty the stage, and give up whatever was loading for it. */
function clearStage(message = "") {
  latestRequest++;
  player?.clear();
  $("status").textContent = message;
}

function sayWithRetry(message) {
  const retry = element("button", label("try_again"));
  retry.onclick = () => location.reload();
  $("status").replaceChildren(message, retry);
}

/** Return the motion once it plays. Of several that are loading, only the last asked for does. */
async function perform(loading, options) {
  clearStage(player ? "" : label("loading"));
  const request = latestRequest;
  const ifWanted = (action) => () => request === latestRequest && action();
  const sayLoading = ifWanted(() => ($("status").textContent = label("loading")));
  const sayWhy = ifWanted(() => sayWithRetry(label(awaitsViewer ? "viewer_slow" : "file_slow")));
  const timers = [setTimeout(sayLoading, PATIENCE_MILLISECONDS), setTimeout(sayWhy, LONG_MILLISECONDS)];
  try {
    const [motion] = await Promise.all([loading, playerStarted]);
    if (request !== latestRequest) return null;
    player.show(motion, options);
    $("status").replaceChildren();
    return motion;
  } catch (error) {
    ifWanted(() => sayWithRetry(error.message))();
    checkEdition();
    return null;
  } finally {
    timers.forEach(clearTimeout);
  }
}

async function showLesson(lesson, catalogue) {
  describe(lesson, catalogue);
  const motion = await perform(loadData(lesson.file));
  if (motion) showForm(motion.form);
}

/** Set up the field under the signer, with its label, its button's, and what to do with its text. */
function offerTyping(field, button, onSubmit) {
  Object.assign($("typed"), { value: "", placeholder: label(field), ariaLabel: label(field) });
  $("submit").textContent = label(button);
  $("typing").onsubmit = (event) => {
    event.preventDefault();
    const text = $("typed").value.trim();
    // Once there is an answer, Enter goes on. Before that, an empty field asks to see it again.
    if (text || $("submit").hidden) onSubmit(text);
    else player?.setPlaying(true);
  };
}

/** `right` is true or false once there is an answer. The button beside it gives up, or goes on. */
function showVerdict(text = "", right) {
  $("verdict").textContent = text;
  $("verdict").className = right === undefined ? "" : right ? "right" : "wrong";
  $("onward").textContent = label(right === undefined ? "show_answer" : "go_on");
  $("submit").hidden = right !== undefined;
  $("onward").className = right === undefined ? "" : "main";
}

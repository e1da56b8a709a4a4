// Let the signer fill the screen. Where a browser has no full screen, the signer fills its window.

const isFilling = () => document.body.classList.contains("filling");

function setFilling(filling) {
  document.body.classList.toggle("filling", filling);
  $("fill").setAttribute("aria-pressed", filling);
  $("fill").querySelector("use").setAttribute("href", filling ? "#icon-leave" : "#icon-fill");
  const changing = filling
    ? document.documentElement.requestFullscreen?.()
    : document.fullscreenElement && document.exitFullscreen();
  changing?.catch(() => {}); // a page inside another may be refused
}

$("fill").onclick = () => setFilling(!isFilling());
document.addEventListener("fullscreenchange", () => document.fullscreenElement || setFilling(false));

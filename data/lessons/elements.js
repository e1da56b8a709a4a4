// Small helpers for the page. Text only ever enters it as text nodes, never as markup.

const $ = (id) => document.getElementById(id);

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

/** Listen to a row of buttons, each with a value. */
function onChoice(id, listener) {
  for (const button of $(id).children) button.onclick = () => listener(button.value);
}

function showChoice(id, value) {
  for (const button of $(id).children) button.setAttribute("aria-pressed", button.value === value);
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// From a lesson to its address, and back. lessons/addresses.py keeps them through corrections.

const ADDED_BY_MESSENGERS = /[\s.,;:!?)\]>'"’”»。、]+$/;
const LENGTHS_FOR_SLIPS = [7, 24]; // from each, a sentence's address may have one slip more

/** No character of it is one that a messenger cuts off or reads as markup. */
function addressOf(kind, id) {
  const escaped = (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
  return `#${new URLSearchParams({ [kind]: id })}`.replace(/[.*_]|-$/g, escaped);
}

/** CRC-32, as zlib has it. */
function checksum(text) {
  let sum = ~0;
  for (const byte of new TextEncoder().encode(text)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}

/** Whether one text becomes the other by so many slips: a letter added, lost, changed or swapped. */
function withinSlips(first, second, slips) {
  if (Math.abs(first.length - second.length) > slips) return false;
  let same = 0;
  while (same < first.length && first[same] === second[same]) same++;
  const [a, b] = [first.slice(same), second.slice(same)];
  if (a === b || !slips) return a === b;
  const skips = [[1, 0], [0, 1], [1, 1], ...(a[0] === b[1] && a[1] === b[0] ? [[2, 2]] : [])];
  return skips.some(([own, other]) => withinSlips(a.slice(own), b.slice(other), slips - 1));
}

/** The word, sentence or topic that an address names: exactly, formerly, or as a person writes it. */
function named(things, written) {
  for (const text of [written, written.replace(ADDED_BY_MESSENGERS, "")]) {
    const sum = checksum(text);
    const found =
      things.find(({ id }) => id === text) ?? things.find(({ former }) => former?.includes(sum));
    if (found) return found;
  }
  const plain = bare(written);
  const only = (found) => (found.length === 1 ? found[0] : undefined);
  // A word that is one letter off is another word, so only a sentence may have slips.
  const slips = LENGTHS_FOR_SLIPS.filter((least) => plain.length >= least).length;
  const isLike = ({ kind, id, name }) =>
    kind === "sentence" && [id, name].some((own) => withinSlips(bare(own), plain, slips));
  return (
    things.find(({ id }) => id.toLowerCase() === written.toLowerCase()) ??
    things.find(({ id, name = id }) => bare(name) === plain) ??
    things.find(({ kind, names }) => kind === "word" && names.some((own) => bare(own) === plain)) ??
    only(things.filter(isLike))
  );
}

let toastTimer;

async function copyLink(address) {
  const link = new URL(address, location.href).href;
  try {
    await navigator.clipboard.writeText(link);
    $("toast").textContent = label("link_copied");
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => $("toast").replaceChildren(), 2500);
  } catch {
    prompt(label("copy_link"), link); // a page without HTTPS has no clipboard
  }
}

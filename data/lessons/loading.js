// Load the site's data and the viewer library.
//
// A page that is opened from a disk may neither fetch files nor import modules, but it may run
// scripts. So each data file is a script that calls `deliver`, and modules are made from text.

const FILES = new URL(".", document.currentScript.src);

function deliver(data) {
  document.currentScript.delivered = data;
}

async function loadData(name) {
  const data = await new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = new URL(name, FILES);
    script.onload = script.onerror = () => {
      script.remove();
      if (script.delivered) resolve(script.delivered);
      else reject(new Error(label("file_failed")));
    };
    document.head.append(script);
  });
  // A viewer library that an earlier SignLang put in the site is not packed.
  return typeof data === "string" ? unpacked(data).json() : data;
}

/** What was compressed and written as base 64, as a response to read it from. */
function unpacked(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream);
}

/** The text of each module. The browser refuses one that does not have its pinned hash. */
async function fetchSources({ address, modules }) {
  const fetchOne = async ([path, integrity]) => {
    const response = await fetch(address + path, { integrity, referrerPolicy: "no-referrer" });
    return [path, await response.text()];
  };
  try {
    return Object.fromEntries(await Promise.all(Object.entries(modules).map(fetchOne)));
  } catch {
    throw new Error(label("viewer_failed"));
  }
}

/** All that the library's modules export, in one object. */
async function loadLibrary(library) {
  const sources = await (library.bundle ? loadData(library.bundle) : fetchSources(library));
  const fileName = (path) => (path === "three" ? "three.module.js" : path.split("/").pop());
  const addresses = new Map();
  for (const path of Object.keys(library.modules)) {
    const linked = sources[path].replace(/\} from '([^']+)'/g, (whole, imported) => {
      const address = addresses.get(fileName(imported));
      return address ? `} from '${address}'` : whole;
    });
    const blob = new Blob([linked], { type: "text/javascript" });
    addresses.set(fileName(path), URL.createObjectURL(blob));
  }
  const modules = await Promise.all([...addresses.values()].map((address) => import(address)));
  return Object.assign({}, ...modules);
}

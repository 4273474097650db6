// Preloaded into the program by the tests, which start it hundreds of times. Compiling it is a
// quarter of each start, so the first to use a file leaves V8's compiled code for the others.
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { Script } = require('node:vm');

const FOLDER = path.join(__dirname, '../node_modules/.cache/dvload');

function save(script, cache) {
  fs.mkdirSync(FOLDER, { recursive: true });
  // Under another name first, so that no process reads half of it.
  fs.writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
  fs.renameSync(`${cache}.${process.pid}`, cache);
}

Module._extensions['.cjs'] = (module, file) => {
  // V8 tells one build from the next only by its length.
  const cache = path.join(FOLDER, `${path.basename(file)}-${fs.statSync(file).mtimeMs}`);
  const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
  const code = Module.wrap(fs.readFileSync(file, 'utf8').replace(/^#!.*/, ''));
  const script = new Script(code, { filename: file, cachedData });
  // Only functions that have been called are saved, and `run` calls the most of the main file.
  if (!cachedData && (module.id !== '.' || process.argv[2] === 'run')) {
    const saveOnce = () => fs.existsSync(cache) || save(script, cache);
    process.on('exit', saveOnce);
    // A server is killed, so it never exits.
    setTimeout(saveOnce, 2000).unref();
  }
  const given = [module.exports, Module.createRequire(file), module, file, path.dirname(file)];
  script.runInThisContext()(...given);
};

// Starts the command's bundle from the code that V8 compiled for it during the build, which saves a fifth of a short
// run. Another version of Node ignores that code, and compiles the bundle as usual.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

const filename = join(__dirname, 'main.cjs');
const cachedData = readFileSync(join(__dirname, 'main.cache'));
new Script(readFileSync(filename, 'utf8'), { filename, cachedData }).runInThisContext()(
  require,
  filename,
  process.argv.slice(2),
);

import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, sandbox } from '../support/cli.js';

const exec = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

/** Packing rebuilds dist/, so it is done in a repository of its own, which holds the files as they are now. */
function copyOfCheckout(box) {
  for (const file of exec(ROOT, 'git', 'ls-files', '-coz', '--exclude-standard').split('\0').filter(Boolean))
    box.write(`source/${file}`, readFileSync(join(ROOT, file)));
  const git = (...args) => exec(box.path('source'), 'git', '-c', 'user.name=test', '-c', 'user.email=', ...args);
  git('init');
  git('add', '.');
  git('commit', '-m', 'Copy');
  return box.path('source');
}

const SOURCES = {
  'npm pack': (source) => {
    exec(source, 'npm', 'ci');
    return join(source, exec(source, 'npm', 'pack').trim().split('\n').at(-1));
  },
  'a git URL': (source) => `git+file://${source}`,
};

test.each(Object.keys(SOURCES))(
  'installed from %s, the command and the library work',
  { timeout: 900_000 },
  async (kind) => {
    const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/library.md'), 'utf8'));
    const box = sandbox({
      'package.json': { private: true, type: 'module' },
      'example.ts': `${example}\n// @ts-expect-error\nexport const wrong = () => compare(catalog, { turns: 'many' });`,
    });
    exec(box.folder, 'npm', 'install', SOURCES[kind](copyOfCheckout(sandbox())), '@types/node@20');

    const installed = { command: [box.path('node_modules/.bin/toolsim')] };
    expect((await box.json('compare github slack sentry grafana', installed)).verdict.best).toBe('lazy');
    expect((await box.json('count node_modules/toolsim/catalogs/examples', installed)).toolCount).toBe(5);
    await box.run('sweep turns --out out', installed);
    await box.run('explore --out page.html', installed);
    for (const file of ['out/savings.png', 'page.html']) expect(statSync(box.path(file)).size).toBeGreaterThan(50_000);

    const flags = '--strict --module nodenext --target es2022 --types node'.split(' ');
    exec(box.folder, join(ROOT, 'node_modules/.bin/tsc'), ...flags, 'example.ts');
    expect(exec(box.folder, process.execPath, 'example.js')).toContain('lazy');
  },
);

// Runs the commands that the README and the manual show, as a reader would type them.
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { BOOKSHOP, CLI, ROOT, sandbox } from './support/cli.js';
import { transcript } from './support/transcript.js';

const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs')).flatMap((name) => (/\.md$/.test(name) ? `docs/${name}` : [])),
];
const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const blocksOf = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`(?:${language})\\n(.*?)^\`\`\``, 'gms'))].map(([, text]) => text);
const commandsOf = (page) => blocksOf(page, 'sh').flatMap((text) => text.match(/^(toolsim|my-search) .*/gm) ?? []);

/** A reader's project: one server, one past session, and each file whose name heads a block in the manual. */
function project() {
  const shown = blocksOf('docs/formats.md', 'yaml|csv').map((text) => [/^# (\S+)/.exec(text)[1], text]);
  const requests = [
    { usage: [0, 30_000, 0, 80], calls: ['ToolSearch'], loads: ['mcp__memory__a'] },
    { usage: [0, 200, 30_000, 50], calls: ['mcp__memory__a'] },
    { usage: [0, 300, 30_200, 20] },
  ];
  const programs = {
    'bin/toolsim': `exec '${process.execPath}' '${CLI}' "$@"`,
    'bin/my-search': `sed 's/"expected"/"ranking"/'`,
    'bin/mcp-server-memory': `exec '${process.execPath}' '${join(ROOT, 'test/support/mock-mcp.js')}'`,
  };
  const box = sandbox({
    ...Object.fromEntries(shown),
    'bookshop.json': readFileSync(BOOKSHOP),
    'log.jsonl': blocksOf('docs/api.md', 'json')[0],
    '.mcp.json': { mcpServers: { memory: { command: 'mcp-server-memory' } } },
    'home/.claude/projects/p/s.jsonl': transcript('s', requests, { listed: ['mcp__memory__a', 'mcp__memory__b'] }),
  });
  for (const [name, line] of Object.entries(programs)) {
    box.write(name, `#!/bin/sh\n${line}\n`);
    chmodSync(box.path(name), 0o755);
  }
  // There is no terminal here for capture to ask on.
  const inShell = (line) =>
    box.run([line.replace(/^toolsim capture/, '$& --yes')], {
      command: ['sh', '-c'],
      env: { PATH: `${box.path('bin')}:${process.env.PATH}` },
    });
  const type = (line) => {
    const plain = /^toolsim (?!capture)([\w ./,:=%-]+?) *(#.*)?$/.exec(line)?.[1];
    return plain ? box.run(plain) : inShell(line);
  };
  return { ...box, type };
}

test.each(PAGES.filter((page) => commandsOf(page).length > 0))('the commands in %s succeed', async (page) => {
  const { type } = project();
  for (const line of commandsOf(page)) {
    const { code, stderr } = await type(line);
    expect(code, `${line}\n${stderr}`).toBe(0);
  }
});

test("the README's output and chart are current", async () => {
  const box = project();
  const [, line, output] = /^\$ (.*?)\n(.*)…\n$/s.exec(blocksOf('README.md', 'console')[0]);
  const entry = (name) => ({ command: 'npx', args: [name] });
  box.write('.mcp.json', {
    mcpServers: { notion: entry('@notionhq/notion-mcp-server'), playwright: entry('@playwright/mcp') },
  });
  box.write('.claude/settings.json', { env: { ENABLE_TOOL_SEARCH: 'auto' } });
  expect((await box.type(line)).stdout).toContain(output);
  await box.type(commandsOf('README.md').find((command) => command.includes('sweep servers')));
  await expect(box.read('results/savings.svg')).toMatchFileSnapshot('../docs/servers.svg');
});

test.each(blocksOf('docs/library.md', 'ts').map((code, index) => [index + 1, code]))(
  'library example %i runs',
  async (_, code) => {
    const library = JSON.stringify(join(ROOT, 'dist/node/index.js'));
    const box = sandbox({ 'example.mjs': transformSync(code.replace("'toolsim'", library), { loader: 'ts' }).code });
    const { stdout, stderr } = await box.run('example.mjs', { command: [process.execPath] });
    expect(stdout, stderr).toMatch(/lazy|eager|small-ones/);
  },
);

test.each(PAGES)('the links in %s lead somewhere', (page) => {
  const broken = [...read(page).matchAll(/\]\(([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    if (!existsSync(join(ROOT, target))) return true;
    const anchors = (read(target).match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
      heading.toLowerCase().replace(/['?]/g, '').replaceAll(' ', '-'),
    );
    return anchor !== '' && !anchors.includes(anchor);
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

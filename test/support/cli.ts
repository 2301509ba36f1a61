import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'csv-parse/sync';
import { expect, onTestFinished } from 'vitest';
import { runWarm } from './warm.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(ROOT, 'dist/cli.cjs');
export const BOOKSHOP = join(ROOT, 'catalogs/examples/bookshop.json');

/** @param args A list, or words with spaces between. */
const wordsOf = (args) => (Array.isArray(args) ? args : args.split(' '));

/** A folder for one test. The command runs in it, with a home folder inside it and no other environment. */
export function sandbox(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'toolsim-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const path = (name) => join(folder, name);
  const read = (name) => readFileSync(path(name), 'utf8');
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(path(name), isRaw ? content : JSON.stringify(content));
  };
  for (const [name, content] of Object.entries(files)) write(name, content);

  const environment = { PATH: process.env.PATH, HOME: path('home') };
  const start = (args, { env = {}, command = [process.execPath, CLI] } = {}) => {
    const child = spawn(command[0], [...command.slice(1), ...wordsOf(args)], {
      cwd: folder,
      env: { ...environment, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    return { child, output, done: once(child, 'close').then(([code, signal]) => ({ code, signal, ...output })) };
  };
  /** A run gets a process of its own if it is given options, or can start servers. */
  const run = (args, options) =>
    options || ['capture', 'listen'].includes(wordsOf(args)[0])
      ? start(args, options).done
      : runWarm({ args: wordsOf(args), cwd: folder, env: environment });
  const json = async (args, options) => {
    const { stdout, stderr, code } = await run(Array.isArray(args) ? [...args, '--json'] : `${args} --json`, options);
    expect(stdout, stderr).not.toBe('');
    return { code, ...JSON.parse(stdout) };
  };
  const csv = (name) => parse(read(name), { columns: true });
  return { folder, path, read, write, start, run, json, csv };
}

/** Bad input: exit 2, nothing on stdout, and one line that holds each of the parts. */
export function expectRefusal({ code, stdout, stderr }, ...parts) {
  expect({ code, stdout }, stderr).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(/^error: .*\n$/);
  for (const part of parts) expect(stderr).toContain(part);
}

/** Undoes the wrapping of a report's lines. */
export const unwrapped = (text) => text.replace(/\s+/g, ' ');

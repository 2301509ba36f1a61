import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** The program that a variable names, or else the first of these on the PATH. */
export function findProgram(variable, ...names) {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const path = process.env[variable] ?? onPath.find(existsSync);
  if (!path) throw new Error(`Install ${names[0]}, or set ${variable} to its path.`);
  return path;
}

export function launchBrowser() {
  return chromium.launch({ executablePath: findProgram('CHROMIUM', 'chromium', 'chromium-browser', 'google-chrome') });
}

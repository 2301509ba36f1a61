import { homedir } from 'node:os';
import type { Variables } from '../catalog/variables.js';

/** The parts of a machine that decide which configs apply. */
export interface Host {
  readonly home: string;
  readonly cwd: string;
  readonly platform: NodeJS.Platform;
  readonly variables: Variables;
}

export function thisHost(): Host {
  return { home: homedir(), cwd: process.cwd(), platform: process.platform, variables: process.env };
}

import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';

export const REFERENCE_SERVERS = ['memory', 'filesystem', 'everything'];
/** The version of their bundled profiles. */
const VERSION = '2026.8.31';

/** Installs the reference servers in a scratch folder, and gives a config entry for each. */
export function installReferenceServers(folder) {
  const packageOf = (name) => `@modelcontextprotocol/server-${name}`;
  const packages = REFERENCE_SERVERS.map((name) => `${packageOf(name)}@${VERSION}`);
  execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', ...packages]);
  const entryOf = (name) => ({
    command: process.execPath,
    args: [join(folder, 'node_modules', packageOf(name), 'dist/index.js'), ...(name === 'filesystem' ? [folder] : [])],
  });
  return Object.fromEntries(REFERENCE_SERVERS.map((name) => [name, entryOf(name)]));
}

const UNSHARE = ['unshare', '-rn', 'sh', '-c', 'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"', 'sh'];

/** Goes before a command to leave it loopback alone, on a system that has network namespaces. */
export const LOOPBACK_ONLY = spawnSync(UNSHARE[0], [...UNSHARE.slice(1), 'true']).status === 0 ? UNSHARE : [];

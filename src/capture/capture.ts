import { InputError } from '../base/error.js';
import { VERSIONS } from '../base/validate.js';
import { asObject, type JsonObject } from '../base/values.js';
import { exposesTool } from '../catalog/catalog.js';
import { parseCatalog } from '../catalog/parse.js';
import { CATALOG_FORMAT } from '../catalog/profile-format.js';
import type { Setup } from '../catalog/setup.js';
import { inParallel } from './in-parallel.js';
import type { Launch } from './launch.js';
import { ListingError, type ListOptions, listServer } from './list-server.js';

const SERVERS_AT_ONCE = 8;

export interface CapturedServer {
  readonly name: string;
  readonly status: 'ok' | 'failed' | 'disabled';
  /** How many it lists. Null where that is not known. */
  readonly tools: number | null;
  readonly error?: string;
  readonly warning?: string;
}

export interface CaptureOptions extends ListOptions {
  readonly setup?: Setup;
  onServer?(server: CapturedServer): void;
}

/** Lists each server. One that fails is recorded as missing, so that later results are marked incomplete. */
export async function captureServers(
  launches: readonly Launch[],
  options: CaptureOptions,
): Promise<{ servers: CapturedServer[]; document: JsonObject }> {
  const results = await inParallel(launches, SERVERS_AT_ONCE, async (launch) => {
    const result = await captureOne(launch, options);
    options.onServer?.(result.server);
    return result;
  });
  const servers = results.map(({ server }) => server);
  const missing = servers.flatMap(({ name, error }) => (error ? { name, reason: error } : []));
  return {
    servers,
    document: {
      format: CATALOG_FORMAT,
      version: VERSIONS.catalog,
      setup: options.setup,
      missing,
      servers: results.flatMap(({ dump }) => dump ?? []),
    },
  };
}

async function captureOne(
  launch: Launch,
  options: ListOptions,
): Promise<{ server: CapturedServer; dump?: JsonObject }> {
  const { entry, secrets, place } = launch;
  const { name, alwaysLoad, origin } = entry;
  try {
    const { version, capabilities, instructions, tools: listed, warning } = await listServer(launch, options);
    const tools = listed
      .map(asObject)
      .filter((tool) => exposesTool(entry, String(tool.name)))
      // A dump may leave schemas out, but here the server itself sent none, and clients treat that as typeless.
      .map((tool) => ({ ...tool, inputSchema: tool.inputSchema ?? {} }));
    const source = { version, capturedAt: new Date().toISOString().slice(0, 10) };
    const dump = {
      server: name,
      source,
      scope: origin.scope,
      place,
      isFromPlugin: origin.pluginVariables && true,
      alwaysLoad,
      capabilities,
      instructions,
      tools,
    };
    parseCatalog(dump, name, 'its list');
    return { server: { name, status: 'ok', tools: tools.length, warning }, dump };
  } catch (error) {
    if (!(error instanceof ListingError || error instanceof InputError)) throw error;
    return {
      server: {
        name,
        status: 'failed',
        tools: null,
        error:
          error instanceof ListingError ? error.message : secrets.hideInMessage(`${error.place}: ${error.problem}`),
      },
    };
  }
}

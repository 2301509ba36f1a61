// A product is a client in all of its versions, such as Claude Code. Each has one folder, which exports one of these.

import { cached, compareVersions } from '../base/collections.js';
import type { JsonObject } from '../base/values.js';
import type { FoundServers } from '../catalog/config.js';
import type { Host, SetupFiles } from '../catalog/host.js';
import type { Editor } from './editor.js';
import type { LineCounts, LogReader } from './history.js';
import type { Client, ClientRecord, ClientRules } from './records.js';
import type { Rendering } from './rendering.js';

/** A config that the user names. Its servers take the place of all others. */
export interface NamedConfig {
  readonly file: string;
  readonly document: JsonObject;
}

/** Finds a product's servers and settings on a machine. It starts nothing. */
export interface SetupReader {
  /** Whether a config is this product's, by its path or by one of its keys. */
  owns(config: NamedConfig): boolean;
  /** Whether the product has a file of its own on this machine, or in this project. */
  isConfigured(host: Host): boolean;
  /** @param client The version whose rules apply. Undefined for a product that is not modelled. */
  read(files: SetupFiles, client: Client | undefined, named?: NamedConfig): FoundServers;
}

/** Reads a product's logs of past sessions. */
export interface LogFormat {
  createReader(counts: LineCounts, product: Product): LogReader;
  /** The folder of all the user's sessions, and the one that holds the working folder's. */
  folders?(host: Host): { readonly user: string; readonly project: string };
  /** Where that folder holds other projects' sessions too: whether a log that starts with this text is the working folder's. */
  isOfProject?(start: string, host: Host): boolean;
}

export interface Product {
  /** Its name in `--client` and `--from`. */
  readonly id: string;
  readonly title: string;
  /** Its recorded versions, the newest first. With none, how it loads tools is not modelled. */
  readonly records: readonly ClientRecord[];
  /** What all of its versions have in common. By default it ships eager alone, and runs any model. */
  readonly rules?: Partial<ClientRules>;
  readonly renderings?: readonly Rendering[];
  readonly editor?: Editor;
  readonly setup?: SetupReader;
  readonly logs?: LogFormat;
}

const PLAIN_RULES: Omit<ClientRules, 'product'> = {
  defaultPolicy: 'eager',
  policySettings: { eager: 'the default' },
  essentialTools: [],
  compactionMarginTokens: 33_000,
  mostDeferredTools: 10_000,
};

/** A record with its product's rules, wherever it states none of its own. */
export function withRules(record: ClientRecord, { id, rules }: Pick<Product, 'id' | 'rules'>): Client {
  return { ...PLAIN_RULES, product: id, ...rules, ...record };
}

/** The record for one version of a product: the newest that is not newer, or else the oldest. */
export function clientAtVersion(product: Product, version: string | undefined): Client {
  return cached(
    cached(versions, product, () => new Map()),
    version,
    () => {
      const isNotNewer = ({ id }: ClientRecord): boolean =>
        !version || compareVersions(id, `${product.id}-${version}`) <= 0;
      const client = withRules(product.records.find(isNotNewer) ?? (product.records.at(-1) as ClientRecord), product);
      const [first = '', last = ''] = client.firstLoadRewritesIn ?? [];
      const isAffected = version && compareVersions(version, first) >= 0 && compareVersions(version, last) <= 0;
      return cached(variants, `${client.id} ${Boolean(isAffected)}`, () =>
        isAffected ? { ...client, load: 'rewrite-first' } : client,
      );
    },
  );
}

// Sizes are remembered for each client object, so the versions that behave alike share one.
const versions = new WeakMap<Product, Map<string | undefined, Client>>();
const variants = new Map<string, Client>();

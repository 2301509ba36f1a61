import { least } from 'd3-array';
import { compareVersions, remembered, unique } from '../base/collections.js';
import { InputError, unknownName } from '../base/error.js';
import { checkVersion, VERSIONS, validate } from '../base/validate.js';
import { asObject, findNamed } from '../base/values.js';
import type { Catalog } from '../catalog/catalog.js';
import type { RequestFacts } from '../catalog/request.js';
import type { Setup } from '../catalog/setup.js';
import type { Tokenizer } from '../tokens/size.js';
import { API, CLAUDE_CODE, withAnthropicRules } from './anthropic/clients.js';
import { clientFromVersion1 } from './client-version-1.js';
import { lineageOf, lookUpModel } from './models.js';
import { CODEX, CODEX_RULES } from './openai/openai.js';
import { type Baseline, type Client, clientSchema, type Model } from './records.js';
import type { Editor, Layout, Rendering, Vendor } from './vendor.js';
import { VENDORS } from './vendors.js';

export const DEFAULT_CLIENT = CLAUDE_CODE;
const CLIENTS = VENDORS.flatMap(({ clients }) => clients);
const RENDERINGS = VENDORS.flatMap(({ renderings }) => renderings);
export const LAYOUTS = VENDORS.flatMap(({ layouts = [] }) => layouts);
export const CLIENT_IDS: readonly string[] = unique(CLIENTS.flatMap(({ product, id }) => [product, id]));

/** A product's name means its newest version. */
export function findClient(name: string, place = '--client'): Client {
  const client = findNamed(CLIENTS, name, ({ id }) => id) ?? findNamed(CLIENTS, name, ({ product }) => product);
  if (!client) throw unknownName(place, 'client', name, CLIENT_IDS);
  return client;
}

export function parseClient(document: unknown, place: string): Client {
  const isVersion1 = checkVersion(asObject(document), 'client', place) === 1;
  const record = validate(clientSchema(), isVersion1 ? clientFromVersion1(document) : document, place);
  const current = { ...record, version: VERSIONS.client };
  const client = record.product === CODEX ? { ...CODEX_RULES, ...current } : withAnthropicRules(current);
  renderingOf(client, `${place}, at naming`);
  return client;
}

export function renderingOf({ naming }: Client, place = '--client'): Rendering {
  const rendering = findNamed(RENDERINGS, naming, ({ name }) => name);
  if (!rendering)
    throw unknownName(
      place,
      'rendering',
      naming,
      RENDERINGS.map(({ name }) => name),
    );
  return rendering;
}

/** The names of a client's own tools, on any model. */
export function builtinNames({ baselines }: Client): Set<string> {
  return new Set(baselines.flatMap(({ builtinTools }) => builtinTools.map(({ name }) => name)));
}

/** The model's own baseline, or the nearest: by tokenizer generation, then family, then version. */
export function baselineFor(client: Client, model: Model): Baseline | undefined {
  const wanted = lineageOf(model.id);
  const own = client.baselines.find((baseline) => baseline.model === model.id);
  if (own) return own;
  const nearest = least(client.baselines, (baseline) => {
    const { family, version } = lineageOf(baseline.model);
    const otherGeneration = lookUpModel(baseline.model)?.generation !== model.generation;
    return (
      Number(otherGeneration) * 1000 +
      Number(family !== wanted.family) * 100 +
      (Math.abs(version - wanted.version) || 0)
    );
  });
  // A window and a compaction line belong to the model that they were recorded on.
  return nearest && { ...nearest, windowTokens: undefined, compactAtTokens: undefined };
}

/** A client with the rules of the mode that it gives a model. */
export const inModeFor = remembered((client: Client, model: Model): Client => {
  if (!canRun(client, model))
    throw new InputError(
      '--model',
      `${client.id} does not run ${model.id}`,
      `Use it with --client ${clientForModel(model)}.`,
    );
  const mode = client.modes?.[baselineFor(client, model)?.mode ?? ''];
  return mode ? { ...client, ...mode } : client;
});

/** A bundled client runs only its own vendor's bundled models. A user's own record goes with any. */
export function canRun(client: Client, model: Model): boolean {
  const [own, models] = [vendorOf(client), vendorOfModel(model)];
  return !own || !models || own === models;
}

function vendorOf({ product }: Client): Vendor | undefined {
  return VENDORS.find(({ clients }) => clients.some((client) => client.product === product));
}

function vendorOfModel(model: Model): Vendor | undefined {
  return VENDORS.find(({ models }) => models.includes(model));
}

/** The newest client of a bundled model's vendor. */
export function clientForModel(model: Model): string {
  return vendorOfModel(model)?.clients[0]?.product ?? DEFAULT_CLIENT;
}

/** `--tokenizer o200k` counts what is sent, and the model's own tokenizer what is billed. */
export function layoutOf({ layouts }: Client, tokenizer: Tokenizer): Layout | undefined {
  return LAYOUTS.find(({ name }) => name === layouts?.[tokenizer === 'claude' ? 'billed' : 'sent']);
}

export function editorOf({ product }: Client): Editor | undefined {
  return VENDORS.map(({ editors }) => editors[product]).find(Boolean);
}

/** The client that plays a setup. One whose own loading is not modelled is played as plain requests to the API. */
export function clientForSetup({ client = DEFAULT_CLIENT }: Setup): string {
  return CLIENT_IDS.includes(client) ? client : API;
}

/** A catalog's setup, if it is this client's. Another client's says nothing of this one. */
export function setupFor({ setup }: Catalog, { product }: Pick<Client, 'product'>): Setup | undefined {
  return setup && (setup.client ?? DEFAULT_CLIENT) === product ? setup : undefined;
}

/** What a catalog's request says, where the client is the user's own app. */
export function requestFor({ request }: Catalog, { product }: Client): RequestFacts | undefined {
  return product === API ? request : undefined;
}

export function isOlderThan(version: string, { product, id }: Client): boolean {
  return compareVersions(`${product}-${version}`, id) < 0;
}

export function clientOf(given: string | Client): Client {
  return typeof given === 'string' ? findClient(given) : given;
}

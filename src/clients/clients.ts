import { compareVersions, remembered, unique } from '../base/collections.js';
import { InputError, unknownName } from '../base/error.js';
import { checkVersion, VERSIONS, validate } from '../base/validate.js';
import { asObject, findNamed } from '../base/values.js';
import type { Catalog } from '../catalog/catalog.js';
import type { RequestFacts } from '../catalog/request.js';
import type { Setup } from '../catalog/setup.js';
import type { Model } from '../providers/model-record.js';
import { lookUpModel } from '../providers/providers.js';
import type { Tokenizer } from '../tokens/size.js';
import { baselineFor } from './baseline.js';
import type { Editor } from './editor.js';
import { clientFromVersion1, clientFromVersion2 } from './migrations.js';
import { type Product, withRules } from './product.js';
import { DEFAULT_CLIENT, PLAIN_CLIENT, PRODUCTS } from './products.js';
import { type BuiltinTool, type Client, clientSchema } from './records.js';
import type { Rendering } from './rendering.js';
import { BARE } from './rendering.js';

const CLIENTS = PRODUCTS.flatMap((product) => product.records.map((record) => withRules(record, product)));
export const RENDERINGS = unique([BARE, ...PRODUCTS.flatMap(({ renderings = [] }) => renderings)]);

export function productOf(id: string | undefined): Product | undefined {
  return PRODUCTS.find((product) => product.id === id);
}
export const CLIENT_IDS: readonly string[] = unique(CLIENTS.flatMap(({ product, id }) => [product, id]));

/** A product's name means its newest version. */
export function findClient(name: string, place = '--client'): Client {
  const client = findNamed(CLIENTS, name, ({ id }) => id) ?? findNamed(CLIENTS, name, ({ product }) => product);
  if (!client) throw unknownName(place, 'client', name, CLIENT_IDS);
  return client;
}

export function parseClient(document: unknown, place: string): Client {
  const version = checkVersion(asObject(document), 'client', place);
  const migrated = [clientFromVersion1, clientFromVersion2]
    .slice(version - 1)
    .reduce((older, migrate) => migrate(older), document);
  const record = { ...validate(clientSchema(), migrated, place), version: VERSIONS.client };
  // A record of no known product is the default client's if it has a rule for `auto`, and otherwise a plain app's.
  const likely = record.product === undefined && record.auto ? DEFAULT_CLIENT : PLAIN_CLIENT;
  const { id, rules } = (productOf(record.product)?.rules ? productOf(record.product) : productOf(likely)) as Product;
  const isOwnApp = rules?.isOwnApp && (record.product ?? id) === id;
  const client = withRules(record, {
    id,
    rules: record.product && record.product !== id ? { ...rules, isOwnApp, providers: undefined } : rules,
  });
  renderingOf(client, `${place}, at naming`);
  const hasSearchTool = client.baselines.some(({ builtinTools }) => builtinTools.some(({ role }) => role === 'search'));
  const canDefer =
    client.searches.length > 0 &&
    (hasSearchTool || client.baselines.length === 0 || client.hostedSearchTokens || client.modes);
  return canDefer
    ? client
    : { ...client, defaultPolicy: 'eager', policySettings: { eager: client.policySettings.eager ?? '' } };
}

/** With a tokenizer that counts what is billed, the rendering in which the tools are billed. */
export function countedRendering(client: Client, tokenizer: Tokenizer): Rendering {
  return renderingOf({ naming: (tokenizer === 'claude' && client.billedAs) || client.naming });
}

export function renderingOf({ naming }: Pick<Client, 'naming'>, place = '--client'): Rendering {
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

/** A client with the rules of the mode that it gives a model, and with the baselines of a run with or without a person. */
export const inModeFor = remembered((given: Client, model: Model, isHeadless: boolean): Client => {
  const client = isHeadless && given.headlessBaselines ? { ...given, baselines: given.headlessBaselines } : given;
  if (!canRun(client, model))
    throw new InputError(
      '--model',
      `${client.id} does not run ${model.id}`,
      `Use it with --client ${clientForModel(model)}.`,
    );
  const baseline = baselineFor(client, model);
  // The nearest baseline can be of another provider's model, whose mode does not apply.
  const isKindred = !model.provider || !client.modes || lookUpModel(baseline?.model ?? '')?.provider === model.provider;
  const mode = client.modes?.[(isKindred ? baseline?.mode : undefined) ?? model.provider ?? ''];
  return mode ? ({ ...client, ...mode } as Client) : client;
});

/** A client that names no providers, or a model that names none, goes with any. */
export function canRun({ providers }: Client, { provider }: Model): boolean {
  return !providers || !provider || providers.includes(provider);
}

/** The first client that is made for a model's provider, or else that runs the model. */
export function clientForModel(model: Model): string {
  const own = CLIENTS.find(({ providers }) => providers && providers[0] === model.provider);
  return (own ?? CLIENTS.find((client) => canRun(client, model)))?.product ?? DEFAULT_CLIENT;
}

export function editorOf({ product }: Client): Editor | undefined {
  return productOf(product)?.editor;
}

/** The names of a client's own tools that have a role, on any model. */
export function builtinsWithRole({ baselines }: Client, wanted: BuiltinTool['role']): string[] {
  return unique(
    baselines.flatMap(({ builtinTools }) => builtinTools.flatMap(({ name, role }) => (role === wanted ? name : []))),
  );
}

/** The client that plays a setup. One whose own loading is not modelled is played as plain requests to the API. */
export function clientForSetup({ client = DEFAULT_CLIENT }: Setup): string {
  return CLIENT_IDS.includes(client) ? client : PLAIN_CLIENT;
}

/** A catalog's setup, if it is this client's. Another client's says nothing of this one. */
export function setupFor({ setup }: Catalog, { product }: Pick<Client, 'product'>): Setup | undefined {
  return setup && (setup.client ?? DEFAULT_CLIENT) === product ? setup : undefined;
}

/** What a catalog's request says, where the client is the user's own app. */
export function requestFor({ request }: Catalog, { isOwnApp }: Client): RequestFacts | undefined {
  return isOwnApp ? request : undefined;
}

export function isOlderThan(version: string, { product, id }: Client): boolean {
  return compareVersions(`${product}-${version}`, id) < 0;
}

export function clientOf(given: string | Client): Client {
  return typeof given === 'string' ? findClient(given) : given;
}

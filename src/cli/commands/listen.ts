import type { AddressInfo } from 'node:net';
import type { Command } from 'commander';
import { sum } from 'd3-array';
import { messageOf } from '../../base/error.js';
import { formatCount, listSome } from '../../base/format.js';
import { catalogFrom, clientRecordFrom } from '../../capture/client-record.js';
import { LOOPBACK, listen } from '../../capture/listener.js';
import { componentsOf, type Observation, unmatchedTools } from '../../capture/observation.js';
import { Inputs } from '../../files/inputs.js';
import { checkOutputs, writeOutputs } from '../../files/outputs.js';
import { COMPONENTS } from '../../policies/plan.js';
import { safeJson, safeText } from '../../report/safe-text.js';
import { paragraph, sections, table } from '../../report/text/layout.js';
import { COMPONENT_LABELS } from '../../report/text/simulate.js';
import { SETTINGS } from '../../settings/settings.js';
import type { Tokenizer } from '../../tokens/size.js';
import { describe, forceFlag, numberFlag } from '../flags.js';
import { EXIT, tell } from '../terminal.js';

interface Flags {
  readonly port: number;
  readonly out?: string;
  readonly saveClient?: string;
  readonly tokenizer: Tokenizer;
  readonly json?: boolean;
  readonly force?: boolean;
}

export function define(command: Command): void {
  describe(
    forceFlag(command),
    'a local imitation of the API that measures what your client sends',
    'listen --out catalog.json --save-client client.json',
  )
    .option('--port <N>', `on ${LOOPBACK}; 0 takes any free one`, numberFlag('--port', 'whole', 0, 65_535), 8787)
    .option('--out <FILE>', 'save the servers of an eager request as a catalog')
    .option('--save-client <FILE>', 'save your baseline, from one eager and one lazy run, for --client')
    .option(
      '--tokenizer <NAME>',
      SETTINGS.tokenizer.help,
      (text): Tokenizer => SETTINGS.tokenizer.kind.parse(text, '--tokenizer'),
      'claude',
    )
    .option('--json', 'print a line of JSON for each request')
    .action(run);
}

async function run(flags: Flags): Promise<void> {
  const { out, saveClient } = flags;
  const inputs = new Inputs(flags.force);
  checkOutputs({ '--out': [out, 'catalog'], '--save-client': [saveClient, 'client record'] }, inputs);

  const runs: { eager?: Observation; lazy?: Observation } = {};
  let isFinished = !out && !saveClient;
  const save = (observation: Observation): void => {
    // Side requests, such as the one for a title, carry few tools or none.
    const kind = observation.isLazy ? 'lazy' : 'eager';
    if (!observation.isFirstRequest || observation.tools.length < Math.max(1, (runs[kind]?.tools.length ?? 0) / 2))
      return;
    runs[kind] = observation;
    const { eager, lazy } = runs;
    const unmatched = eager && lazy ? unmatchedTools(eager, lazy) : [];
    if (unmatched.length > 0) {
      isFinished = !out && !saveClient;
      tell(`The two runs differ in ${listSome(unmatched)}. Repeat the one that lacks them, once its servers connect.`);
      return;
    }
    const isPair = eager && lazy && eager.model === lazy.model;
    const files = [
      ...(out && eager ? [{ path: out, kind: 'catalog' as const, content: safeJson(catalogFrom(eager, lazy)) }] : []),
      ...(saveClient && isPair
        ? [{ path: saveClient, kind: 'client record' as const, content: safeJson(clientRecordFrom(eager, lazy)) }]
        : []),
    ];
    writeOutputs(files, inputs);
    isFinished = files.length === [out, saveClient].filter(Boolean).length;
    if (files.length > 0) tell(`Saved ${files.map(({ path }) => path).join(' and ')}.`);
    if (out || saveClient)
      tell(
        isPair
          ? 'That is both runs. Press Ctrl-C to stop.'
          : `Now run it again with ENABLE_TOOL_SEARCH=${!observation.isLazy}, on the same model.`,
      );
  };

  const server = await listen(flags.port, (observation) => {
    print(observation, flags);
    try {
      save(observation);
    } catch (error) {
      tell(`error: ${messageOf(error)}`);
    }
  });
  const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  tell(`Listening on ${url}. Nothing is forwarded. In another terminal, run:`);
  for (const value of [false, true]) tell(`  ANTHROPIC_BASE_URL=${url} ENABLE_TOOL_SEARCH=${value} claude -p hi`);
  const stop = (): void => {
    if (!isFinished) tell('Stopped before the runs that it needed, so not everything was saved.');
    process.exit(isFinished ? EXIT.done : EXIT.failed);
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
}

function print(observation: Observation, { tokenizer, json }: Flags): void {
  const { model, isLazy, tools, listedNames } = observation;
  const components = componentsOf(observation, tokenizer);
  const contextTokens = sum(Object.values(components));
  const loaded = tools.flatMap(({ state, definition }) => (state === 'deferred' ? [] : definition.name));
  const deferred = [...new Set([...listedNames, ...tools.map(({ definition }) => definition.name)])].filter(
    (name) => !loaded.includes(name),
  );
  const text = sections(
    paragraph(
      `${isLazy ? 'Lazy' : 'Eager'} request to ${model}: ${formatCount(loaded.length)} tools loaded, ${formatCount(deferred.length)} deferred`,
    ),
    table({
      headings: ['Component', `Tokens (${tokenizer})`],
      rows: [
        ...COMPONENTS.map((name) => [COMPONENT_LABELS[name], formatCount(components[name])]),
        ['total', formatCount(contextTokens)],
      ],
    }),
  );
  process.stdout.write(
    `${json ? safeText(JSON.stringify({ model, deferred: isLazy, loadedTools: loaded, deferredTools: deferred, contextTokens, components })) : text}\n`,
  );
}

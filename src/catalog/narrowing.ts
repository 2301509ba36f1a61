import type { Server } from './catalog.js';
import type { Launched } from './launches.js';

/** Options by which servers commonly choose their own tools, by the end of their names. */
const READ_ONLY = /readonly(mode)?$/;
const DROPS = /(disabled?|excluded?|denied)tools?$/;
const KEEPS = /(toolsets?|tools?|features|categories|groups|preset|namespace)$/;
const NARROWS = /^(slim$|disable\w|enableonly)/;
const WIDENS = /^(caps$|full$|promode$)/;
const UNSET = /^(false|0|no|default)$/i;

type Names = readonly string[];

/**
 * A bundled server with its options applied where the data allows. For any other option that chooses tools, the
 * result is marked as a bound.
 * @param find Gives a bundled profile by name.
 */
export function narrowed(profile: Server, { options }: Launched, find: (name: string) => Server | undefined): Server {
  const given = [...options].filter(([, values]) => values.length === 0 || !values.every((value) => UNSET.test(value)));
  const choosesSets = given.some(([name, values]) => KEEPS.test(name) && !DROPS.test(name) && values.length > 0);
  const server = (choosesSets && find(profile.options?.whole ?? '')) || profile;
  const { readOnly, toolsets = {}, drops = {}, adds = [], narrows = [] } = server.options ?? {};
  const all = server.tools.map(({ name }) => name);
  const namedBy = (values: Names): Names | undefined => {
    const lists = values.map((value) =>
      value === 'all'
        ? all
        : value === 'default'
          ? profile.tools.map(({ name }) => name)
          : Object.hasOwn(toolsets, value)
            ? toolsets[value]
            : all.includes(value)
              ? [value]
              : undefined,
    );
    return lists.every(Boolean) ? (lists.flat() as Names) : undefined;
  };

  let kept = all;
  let chosen: Names | undefined;
  let doubt: Server['doubt'];
  for (const [name, values] of given) {
    const isChoice = values.length > 0 && KEEPS.test(name);
    const dropped = Object.hasOwn(drops, name)
      ? drops[name]
      : isChoice && DROPS.test(name)
        ? namedBy(values)
        : undefined;
    const named = isChoice && !DROPS.test(name) ? namedBy(values) : undefined;
    if (WIDENS.test(name) || adds.includes(name))
      doubt = { kind: 'lower-bound', reason: `its ${name} option adds tools` };
    else if (dropped) kept = kept.filter((tool) => !dropped.includes(tool));
    else if (READ_ONLY.test(name) && readOnly) kept = kept.filter((tool) => readOnly.includes(tool));
    else if (named) chosen = [...(chosen ?? []), ...named];
    else if (isChoice || READ_ONLY.test(name) || NARROWS.test(name) || narrows.includes(name))
      doubt ??= { kind: 'upper-bound', reason: `its ${name} option narrows its tools` };
  }
  const isKept = ({ name }: { name: string }): boolean => kept.includes(name) && (chosen?.includes(name) ?? true);
  return { ...server, tools: server.tools.filter(isKept), doubt };
}

export type Variables = Readonly<Record<string, string | undefined>>;

export interface Expansion {
  readonly text: string;
  /** The variables that had neither a value nor a default. */
  readonly unset: readonly string[];
  /** Each variable that was filled in, and its value. */
  readonly used: readonly (readonly [string, string])[];
}

const BRACED = /(?:\$\{(?:env:)?|\{env:)([^${}:]+|input:[^${}]+?)(?::-([^{}]*))?\}/g;
const BRACED_OR_BARE = new RegExp(`${BRACED.source}|\\$([A-Za-z_]\\w*)`, 'g');

/**
 * Fills in `${VAR}`, `${VAR:-default}`, `${env:VAR}`, `{env:VAR}` and `${input:ID}`, in one pass.
 * @param takesBare Whether `$VAR` counts too, as it does for Gemini CLI.
 */
export function expandVariables(template: string, variables: Variables, takesBare = false): Expansion {
  const unset: string[] = [];
  const used: [string, string][] = [];
  const text = template.replace(
    takesBare ? BRACED_OR_BARE : BRACED,
    (whole, braced?: string, fallback?: string, bare?: unknown) => {
      const name = braced ?? String(bare);
      const own = Object.hasOwn(variables, name) ? variables[name] : undefined;
      const value = own || (fallback ?? own);
      if (value === undefined) unset.push(name);
      else used.push([name, value]);
      return value ?? whole;
    },
  );
  return { text, unset, used };
}

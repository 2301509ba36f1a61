import type { Catalog, Server } from '../catalog/catalog.js';
import { namesIn } from '../catalog/catalog.js';
import type { LibraryEntry } from '../catalog/library.js';
import type { Options } from '../settings/settings.js';

/** What one CATALOG argument, or one dropped file, stands for. */
export interface PageSource extends Pick<Catalog, 'servers' | 'missing' | 'setup' | 'request' | 'notes'> {
  readonly name: string;
  readonly origin: 'bundled' | 'embedded' | 'dropped';
  /** The page has only a profile of what the command line reads in full. */
  readonly isReduced?: boolean;
}

/** The user's own sources, and then each bundled server whose name they leave free. */
export function withBundled(own: readonly PageSource[], bundled: readonly Server[]): PageSource[] {
  const taken = new Set(own.flatMap(namesIn));
  const free = bundled.filter(({ name }) => !taken.has(name));
  return [
    ...own,
    ...free.map((server): PageSource => ({ name: server.name, origin: 'bundled', servers: [server], missing: [] })),
  ];
}

export interface PageData {
  /** As packed, only the user's own. The page adds dropped files and the bundled servers. */
  readonly sources: readonly PageSource[];
  /** Unpacking adds this index of the bundled servers. */
  readonly index?: readonly LibraryEntry[];
  readonly ticked: readonly string[];
  readonly options: Options;
}

/** The parts that the page unpacks, each as gzip in base64. */
const PACKED = ['script', 'data', 'bundled', 'claude', 'o200k'] as const;
export type PackedName = (typeof PACKED)[number];
export type PageParts = Readonly<Record<PackedName | 'style', string>>;

const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

/** Unpacks the page's own script, which unpacks the rest. */
const START = `window.unpacked = (name) => {
  const bytes = Uint8Array.from(atob(document.getElementById('packed-' + name).textContent), (char) => char.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')));
};
unpacked('script').text().then((text) => document.body.append(Object.assign(document.createElement('script'), { text })));`;

/** Users' names reach the page only in packed form, and its script sets them as text. */
export function pageHtml(parts: PageParts): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="icon" href="data:,">
<title>toolsim explorer</title>
<style>${parts.style}</style>
</head>
<body>
<header>
<h1>What do your tools cost?</h1>
<p>An agent pays for every tool's definition on every request, unless it loads them by search.</p>
<p><button type="button" id="open">Add your own config</button> or drop or paste it anywhere. Nothing leaves this page.</p>
<input id="file" type="file" multiple hidden>
<ul id="files"></ul>
<noscript><p>This page needs JavaScript.</p></noscript>
</header>
<main>
<section id="answer">
<p id="scenario"></p>
<p id="verdict" role="status"></p>
<div id="setting"></div>
</section>
<section id="figures">
<table id="table" aria-label="Policies compared"></table>
<p id="change"></p>
</section>
<section id="results">
<p id="legend"></p>
<p><button type="button" id="download-table">Download table (CSV)</button></p>
<div id="charts"></div>
<ul id="remarks"></ul>
<p id="assumptions"></p>
<h2>The same on the command line</h2>
<pre id="command" tabindex="0"></pre>
<p id="caveat"></p>
</section>
</main>
<form id="controls" aria-label="Settings">
<fieldset id="settings"><legend>Your sessions</legend></fieldset>
<fieldset><legend>Your servers</legend>
<input id="filter" type="search" placeholder="Filter" aria-label="Filter the servers">
<div id="servers"></div>
</fieldset>
</form>
<div id="message" hidden><p id="notice" role="alert"></p><button type="button" id="dismiss">Close</button></div>
${PACKED.map((name) => `<script type="text/plain" id="packed-${name}">${parts[name]}</script>`).join('\n')}
<script>${START}</script>
</body>
</html>
`;
}

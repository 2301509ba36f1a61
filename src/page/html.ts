import type { Catalog } from '../catalog/catalog.js';
import type { Options } from '../settings/settings.js';

/** What one CATALOG argument stands for. */
export interface PageSource extends Pick<Catalog, 'servers' | 'missing' | 'setup'> {
  readonly name: string;
  readonly isOwn: boolean;
}

export interface PageData {
  readonly sources: readonly PageSource[];
  readonly ticked: readonly string[];
  readonly options: Options;
}

const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

/** Users' names reach the page only as JSON with every `<` escaped, and its script sets them as text. */
export function pageHtml(data: PageData, script: string, style: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="icon" href="data:,">
<title>toolsim explorer</title>
<style>${style}</style>
</head>
<body>
<header>
<h1>What do your tools cost?</h1>
<p>toolsim simulates sessions under each way of loading tools. It all runs in this page.</p>
<noscript><p>This page needs JavaScript.</p></noscript>
</header>
<form id="controls" aria-label="Settings">
<fieldset id="settings"><legend>Settings</legend></fieldset>
<fieldset><legend>Servers</legend><div id="servers"></div></fieldset>
</form>
<main>
<p id="scenario"></p>
<p id="verdict" role="status"></p>
<div id="results">
<pre id="setting"></pre>
<div class="scroll" tabindex="0" role="region" aria-label="Policies compared"><table id="table"></table></div>
<p><button type="button" id="download-table">Download table (CSV)</button></p>
<div id="charts"></div>
<ul id="remarks"></ul>
<p id="assumptions"></p>
</div>
<h2>The same on the command line</h2>
<pre id="command" tabindex="0"></pre>
</main>
<script type="application/json" id="data">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</body>
</html>
`;
}

#!/usr/bin/env node
// A short run spends much of its time reading code, so the quickest commands each have a bundle that holds no other.
const [name = 'compare'] = process.argv.slice(2);
require(`./cli/${['capture', 'compare', 'count', 'lint'].includes(name) ? name : 'all'}.cjs`);

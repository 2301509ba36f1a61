#!/usr/bin/env node
// A short run spends much of its time reading code, so the quickest commands each have a bundle that holds no other.
const [name = 'compare'] = process.argv.slice(2);
const hasBundle = require('node:fs').readdirSync(`${__dirname}/commands`).includes(`${name}.cjs`);
require(`./commands/${hasBundle ? name : 'all'}.cjs`);

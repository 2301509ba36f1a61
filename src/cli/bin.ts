#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadBundle } from './bundle.js';

const { main } = loadBundle(join(__dirname, 'node/main.cjs'), readFileSync(join(__dirname, 'node/main.bytecode')));
void main(process.argv.slice(2));

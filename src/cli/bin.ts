import { ALL_COMMANDS } from './all-commands.js';
import { main } from './main.js';

void main(process.argv.slice(2), ALL_COMMANDS);

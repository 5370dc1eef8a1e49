// Prints the licences of what the program is built from.

import { notices } from './cargo.mjs';

process.stdout.write(notices());

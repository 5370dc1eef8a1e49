import { setTimeout as sleep } from 'node:timers/promises';

/** Only a failure waits this long, so it can be long enough for a very busy machine. */
export const PATIENCE_MS = Number(process.env.PATIENCE_SECONDS ?? 120) * 1000;

/** Calls `check` until it no longer throws, and returns its result. It may only look: a repeated action hides bugs. */
export async function eventually(check) {
  const start = Date.now();
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() - start > PATIENCE_MS) throw error;
      await sleep(100);
    }
  }
}

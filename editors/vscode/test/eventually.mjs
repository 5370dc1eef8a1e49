import { setTimeout as sleep } from 'node:timers/promises';

/** Only a failure waits this long, so it can be long enough for a very busy machine. */
export const PATIENCE_MS = Number(process.env.PATIENCE_SECONDS ?? 120) * 1000;

/**
 * Tries `attempt` until it no longer throws, and returns its result.
 *
 * Each try is given options that say how long to wait within it. That time grows, or on a slow machine every try would
 * be given up just before it succeeds.
 */
export async function eventually(attempt) {
  const start = Date.now();
  for (;;) {
    try {
      return await attempt({ timeout: 4000 + (Date.now() - start) / 2 });
    } catch (error) {
      if (Date.now() - start > PATIENCE_MS) throw error;
      await sleep(100);
    }
  }
}

import { defineConfig } from 'vitest/config';
import suite from '../../vitest.config.ts';

// These files do not end in .test.ts, so that `npm test` needs neither the hosts nor a registry.
export default defineConfig({
  test: {
    ...suite.test,
    include: ['test/hosts/*.real.ts'],
    globalSetup: [
      'test/support/global-setup.ts',
      'test/support/compiled-command.ts',
      'test/hosts/download.ts',
    ],
    maxWorkers: 2,
    expect: { poll: { timeout: 60_000 } },
  },
});
